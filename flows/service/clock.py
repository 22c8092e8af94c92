"""The machine's time zone, by a name that a schedule can use."""

import time
import warnings
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

import tzlocal

from ml.errors import InputError


def keeps_local_time(zone: str) -> bool:
    """Whether the zone's clocks agree with this machine's on each day of the coming year."""
    moments = (time.time() + day * 86_400 for day in range(366))
    return all(
        datetime.fromtimestamp(moment, ZoneInfo(zone)).strftime("%z")
        == time.strftime("%z", time.localtime(moment))
        for moment in moments
    )


def local_zone() -> str:
    """TZ may hold a rule, such as KST-9, and no name. Then a zone with the same clock stands in."""
    with suppress(LookupError, ValueError), warnings.catch_warnings(action="ignore"):
        if (named := tzlocal.get_localzone_name()) and keeps_local_time(named):
            return named
    alike = sorted(zone for zone in available_timezones() if "/" in zone and keeps_local_time(zone))
    if not alike:
        raise InputError(
            "No time zone has this machine's clock. Set TZ to one, such as Asia/Seoul."
        )
    return max(alike, key=lambda zone: zone.startswith("Etc/"))  # no government will change these
