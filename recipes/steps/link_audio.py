"""link_audio RUN_PIPES OUT DATA...: gather what each wav.scp names into one folder, as `--audio` expects it."""

import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

from speechseg import InputError
from steps.datadir import read_tables
from steps.script import run


def main(run_pipes: str, out: str, *data_dirs: str) -> None:
    shutil.rmtree(out, ignore_errors=True)
    entries: dict[str, dict[str, str]] = defaultdict(dict)
    for folder in data_dirs:
        tables = read_tables(Path(folder))
        for key, entry in tables.get("wav.scp", {}).items():
            recording, channel = tables.get("reco2file_and_channel", {}).get(key, f"{key} A").split()[:2]
            entries[recording][channel] = entry
    for recording, channels in entries.items():
        if "/" in recording + "".join(channels):
            raise InputError(f"the recording {recording} cannot name a file, since it holds a slash", "wav.scp")
        Path(out).mkdir(parents=True, exist_ok=True)
        is_shared = len(set(channels.values())) == 1
        for stem, entry in {recording if is_shared else f"{recording}.{c}": e for c, e in channels.items()}.items():
            if entry.endswith("|"):
                _save_output(entry[:-1], Path(out, f"{stem}.wav"), run_pipes == "true")
            else:
                Path(out, stem + (Path(entry).suffix or ".wav")).symlink_to(Path(entry).resolve(strict=True))


def _save_output(command: str, path: Path, allowed: bool) -> None:
    if not allowed:
        raise InputError(f"the audio of {path.stem} is a command; --run-pipes true allows running it", "wav.scp")
    with path.open("wb") as file:
        if subprocess.run(["bash", "-o", "pipefail", "-c", command], stdout=file, check=False).returncode:
            raise InputError(f"the command for {path.stem} failed", "wav.scp")


if __name__ == "__main__":
    run(main)
