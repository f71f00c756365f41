"""Time zones whose clocks move when a scenario says. Go's programs ignore a faked clock."""

import subprocess
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

from control_plane import program

SYSTEM_ZONES = "/usr/share/zoneinfo"
# Real zones, which tronc and the API server accept, and which no other test needs.
SPARE = """
Antarctica/Casey Antarctica/Davis Antarctica/Macquarie Antarctica/Mawson Antarctica/Palmer
Antarctica/Rothera Antarctica/Troll Antarctica/Vostok Indian/Chagos Indian/Mauritius
Pacific/Fakaofo Pacific/Galapagos Pacific/Gambier Pacific/Marquesas Pacific/Nauru Pacific/Niue
""".split()
DAY = timedelta(days=1)


def offset_text(offset: timedelta) -> str:
    minutes = abs(offset) // timedelta(minutes=1)
    return f"{'-' if offset < timedelta() else ''}{minutes // 60}:{minutes % 60:02}"


class Zones:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._spare = SPARE[::-1]

    def moving(self, at: datetime, by: timedelta, wall: time) -> str:
        """Names a zone whose clocks are about to read `wall` at that minute, and then move."""
        at = at.astimezone(UTC)
        assert at.second == at.microsecond == 0, "a zone's offset is a whole number of minutes"
        assert self._spare, "add a name to SPARE"
        name = self._spare.pop()
        offset = (datetime.combine(at.date(), wall, UTC) - at + DAY / 2) % DAY - DAY / 2
        source = (
            f"Zone {name} {offset_text(offset)} - OLD {at.year} {at:%b %d %H:%M}u\n"
            f"{offset_text(offset + by)} - NEW\n"
        )
        (self.folder / name).unlink()
        zic = [program("zic"), "-b", "fat", "-d", self.folder, "-"]
        subprocess.run(zic, input=source, encoding="utf-8", check=True)
        return name
