"""What is known of a language before any document is seen: abbreviations (the gazetteer of §1.5.2) and cue words."""

from dataclasses import dataclass
from functools import cache

# Each entry is lower case and lacks its final full stop. The keys are the fields of `Gazetteer`.
_COMMON = {
    "titles": "mr mrs dr prof st",
    "leading": "e.g i.e cf vs viz p.s p.p.s n.b",
    "abbreviations": "etc inc ltd co corp jr tel ps",
    "before_numbers": "nr vol fig pp ca",
}
_LANGUAGES = {
    "en": {
        "titles": "ms mx messrs drs profs capt lt sgt cpl pvt cmdr adm brig supt insp msgr mt ft",
        "capital_titles": "gen col maj gov sen rep rev hon pres fr sec amb atty asst det pt ste",
        "leading": "approx esp incl excl attn v",
        "abbreviations": "ect al sr bros llc plc esq ave blvd rd hwy dept univ assn govt misc appt lb lbs oz sq hr hrs "
        "yr yrs mins secs pkg qty wk wks jan feb apr aug sep sept oct nov dec tue tues thu thur thurs fri calif fla",
        "before_numbers": "no nos p ch chap sec sect art para eq eqs figs vols ref ext est mar jun jul mon wed sat sun "
        "op rs apt ste rm tab ver rev min max c",
        "openers": "the a an this that these those there here it its he she we they you my our your his her their but "
        "and so yet however if when while although though because since after before as in on at for from to with by "
        "what who why how where which is are was were do does did can could would should please thanks thank then now "
        "also some many most all no not yes one let let's it's he's she's we're they're you're that's there's we'll "
        "we've don't meanwhile later still",
        "speech_verbs": "said says asked asks replied cried shouted exclaimed whispered yelled answered added",
        "exclaimed_names": "yahoo jeopardy",
        "greetings": "hi hello dear hey greetings",
        "farewells": "regards sincerely thanks cheers best yours wishes thx respectfully faithfully",
    },
    "de": {
        "titles": "hr hrn fr frl dipl dipl.-ing ing med jur phil rer nat mag hl",
        "leading": "bzw ca vgl ggf evtl inkl exkl zzgl bzgl sog z.b d.h bspw insb gem lt geb gest ehem z.t v.a i.d.r "
        "mind allg engl franz lat griech dt kath ev",
        "abbreviations": "usw ect usf str mio mrd tsd std min max jh jhd chr abb bd hrsg aufl anm pkt mwst ff pf jan "
        "feb apr aug sep sept okt nov dez gebr fa",
        "before_numbers": "abs art kap s tab ziff rd",
        "openers": "der die das den dem des ein eine einen einem einer er sie es wir ich man dies diese dieser dieses "
        "aber und doch denn wenn als weil da dann dort hier im in am an auf aus bei mit nach von vor zu zum zur für "
        "seit so auch nur nicht was wer wie warum wo dabei damit daher danach außerdem leider sein seine mein meine",
        "speech_verbs": "sagte sagt fragte fragt rief meinte antwortete",
        "greetings": "hallo liebe lieber geehrte geehrter",
        "farewells": "grüße grüßen gruß grüsse grüssen",
    },
    "tr": {
        "titles": "doç yrd av sn uzm öğr gör arş op org korg tümg tuğg alb yzb bnb hz",
        "leading": "bkz örn",
        "abbreviations": "vb vs vd cad sok mah apt şti yy bl çev",
        "before_numbers": "no s sf md",
        "openers": "bu şu o bir ben sen biz siz onlar ama fakat ancak ve çünkü sonra her ne neden nasıl bunun bunu",
        "quotatives": "diye dedi dedim dedik dediler der derdi diyor diyordu diyerek deyip demiş demişti dercesine",
    },
    "fr": {
        "titles": "mme mlle mgr ste",
        "capital_titles": "m mm me pr",
        "leading": "c.-à-d env",
        "abbreviations": "av apr bd boul cie éd hab janv févr avr juil oct nov déc j.-c",
        "before_numbers": "p art chap t sept",
        "openers": "le la les un une des il elle ils elles nous vous je on ce cette ces cela mais et en dans pour si "
        "quand puis alors c'est après",
    },
    "es": {
        "titles": "sr sra srta sres dra lic ing dña sto sta",
        "leading": "p.ej aprox",
        "abbreviations": "ud uds vd vds avda cía dpto ee uu ee.uu admón",
        "before_numbers": "p pág págs núm art cap",
        "openers": "el la los las un una él ella yo pero y en por para si cuando este esta esto no es se",
    },
    "it": {
        "titles": "sig sigg sig.ra dott dott.ssa avv ing arch geom",
        "abbreviations": "ecc",
        "before_numbers": "p pag art cap n",
        "openers": "il lo la i gli le un una lui lei io noi ma e in per se quando questo questa non",
    },
    "pt": {
        "titles": "sr sra srta dra profa eng exmo exma",
        "abbreviations": "av ltda cia",
        "before_numbers": "p pág art cap n",
        "openers": "o a os as um uma ele ela eu nós mas e em por para se quando este esta isso não",
    },
    "nl": {
        "titles": "dhr mevr mw drs ir ing",
        "leading": "bijv bv o.a d.w.z m.b.t t.o.v resp",
        "abbreviations": "enz",
        "before_numbers": "blz art",
        "openers": "de het een hij zij ze wij we ik dit dat deze maar en in op als er",
    },
    "ru": {
        "titles": "проф акад ул",
        "leading": "т.е т.к напр",
        "abbreviations": "г гг в вв др пр руб коп тыс млн млрд обл",
        "before_numbers": "стр рис с д кв табл см",
        "openers": "он она оно они мы вы я это этот эта но и а в на если когда однако",
    },
}
# Where "3." means "third".
_DOTTED_ORDINALS = frozenset("bs cs da de et eu fi fo hr hu is lv nb nn no pl sk sl sr tr".split())  # noqa: SIM905


@dataclass(frozen=True)
class Gazetteer:
    titles: frozenset[str] = frozenset()
    """Stand before a name."""
    capital_titles: frozenset[str] = frozenset()
    """Titles with a capital, ordinary words without one."""
    leading: frozenset[str] = frozenset()
    """Abbreviations that never end a sentence."""
    abbreviations: frozenset[str] = frozenset()
    """Abbreviations that may end one."""
    before_numbers: frozenset[str] = frozenset()
    """Abbreviations before a number, ordinary words elsewhere."""
    openers: frozenset[str] = frozenset()
    """Function words: with a capital they start a sentence, since they are not names."""
    speech_verbs: frozenset[str] = frozenset()
    quotatives: frozenset[str] = frozenset()
    """Tie reported speech to its sentence even with no quotation marks."""
    exclaimed_names: frozenset[str] = frozenset()
    greetings: frozenset[str] = frozenset()
    farewells: frozenset[str] = frozenset()
    dotted_ordinals: bool = False
    semicolon_asks: bool = False


@cache
def gazetteer(language: str | None) -> Gazetteer:
    """The lists for a code such as "de" or "pt-BR". No code means English; an unlisted one gets the common lists."""
    code = (language or "en").lower().replace("_", "-").partition("-")[0]
    own = _LANGUAGES.get(code, {})
    lists = {name: frozenset(f"{_COMMON.get(name, '')} {own.get(name, '')}".split()) for name in _COMMON | own}
    if code == "tr":
        # Turkish "vs." is "vesaire", which closes a list.
        lists["leading"] -= {"vs"}
    return Gazetteer(**lists, dotted_ordinals=code in _DOTTED_ORDINALS, semicolon_asks=code == "el")
