"""Words that say nothing about the subject. The English list is made for speech; the others are Stopwords ISO's."""

from functools import cache

_ENGLISH = """
a an the this that these those some any no none all both each every either neither another other others such same own
several few fewer many much more most less least enough lot lots bit kind kinds sort sorts
i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers
herself it its itself they them their theirs themselves one ones someone somebody something somewhere somehow anyone
anybody anything anywhere everyone everybody everything everywhere nobody nothing nowhere thing things stuff
who whom whose which what when where why how whoever whatever whichever whenever wherever whereas whereby wherein
be am is are was were been being have has had having do does did done doing can cannot could may might must shall
should will would ought ain aren isn wasn weren don doesn didn haven hasn hadn won wouldn couldn shouldn
thingy oughta gonna wanna gotta kinda sorta dunno lemme gimme cause cuz coz cos em
about above across after against along among amongst around as at before behind below beside besides between beyond by
despite down during except for from in inside instead into like near of off on onto out outside over per since than
through throughout till to together toward towards under unlike until up upon versus via with within without
and or nor but so yet because although though while whilst whether if unless then else otherwise however therefore
thus hence moreover furthermore nevertheless nonetheless meanwhile accordingly consequently thereby thereafter
not also too very quite rather pretty just only even still already again ever never always often sometimes usually
once twice now soon later ago here there away almost nearly mostly mainly merely somewhat indeed anyway anyways anyhow
actually basically really maybe perhaps probably possibly certainly definitely obviously exactly especially
particularly apparently presumably hopefully essentially absolutely totally literally course etc eg ie e.g i.e
first second third last next former latter two three four five six seven eight nine ten zero
get gets got gotten getting go goes going gone went come comes came coming say says said saying tell tells told
see sees saw seen seeing seem seems seemed know knows knew known think thinks thought thinking mean means meant guess
suppose want wants wanted need needs needed let lets take takes took taken taking give gives gave given
try tries tried trying use uses used using look looks looked looking keep keeps kept become becomes became
make makes made making put puts way ways able little
yes yeah yep yup yah nope nah okay ok kay alright right well sure good fine great please thanks thank sorry hi hello
hey bye oh ooh oops ah aha huh wow uh um er erm eh hm hmm mm mmm mhm uhm uh-huh mm-hmm uh-uh mm-mm huh-uh nuh-uh uh-oh
hmm-mm blah laughter laughs inaudible unintelligible crosstalk
"""

# Hesitations and backchannels, which lists made from written text lack.
_SPOKEN = {
    "de": "äh ähm öh öhm naja halt okay ok genau nee ne mal gell",
    "es": "eh em ehm bueno vale pues okay ok ajá osea",
    "fr": "euh heu ben bah hein ouais bon voilà enfin accord ok",
    "it": "eh ehm cioè beh boh allora ecco insomma ok",
    "nl": "eh uh uhm nou hè oké ok",
    "pt": "hã ahn né tipo tá ok",
    "ru": "э ээ эм ну ага угу типа",
    "tr": "ee eee ıı hı şey yani işte tamam",
}
# In scripts without spaces the unit is the character, and most characters that a list names also build nouns.
_CHARACTERS = {
    "zh": "的了是在和与與及或也都就很我你您他她它们們这這那哪吗嗎呢吧啊呀哦嗯呃啦"
    "着著把被个個而但又还還不没沒有些么麼什于於之其为為",
    "ja": "".join(map(chr, range(0x3041, 0x30A0))) + "私",
}


@cache
def stop_words(language: str) -> frozenset[str]:
    """The language's stop words in lower case; empty if we have no list for it."""
    if language == "en":
        return frozenset(_ENGLISH.split())
    import stopwordsiso

    listed = {word.lower() for word in stopwordsiso.stopwords({"nb": "no", "nn": "no"}.get(language, language))}
    if language in _CHARACTERS:
        listed = {word for word in listed if len(word) > 1} | set(_CHARACTERS[language])
    return frozenset(listed | {"hm", "hmm", "mm", "mh", "mhm", *_SPOKEN.get(language, "").split()} if listed else ())
