"""Infer the role of a column from its name: a time component, a replicate label or an annotation."""

import re

_TIME_ROLE_PATTERNS = {
    "year": "years?|yr|yy|yyyy|jahr|année|annee|año|ano|anno|jaar|år|год|(years?|yr) (ad|ce)",
    "month": "months?|mon|mo|mnth|monat|mois|mes|mese|maand|месяц",
    "day": "days?|dy|dd|day of month|tag|jour|día|dia|dag|день",
    "doy": "doy|yday|jday|day ?of ?(the )?year|julian( ?day)?",
    "quarter": "quarter|qtr",
    "season": "seas|season",
    "week": "weeks?|wk|year ?week|week ?of ?(the )?year|(epi|iso|mmwr) ?week|woche|semaine|semana",
    "hour": "hours?|hr|hh|hhmm",
    "minute": "minutes?",
    "second": "seconds?",
    "time": (
        "time|date|date ?time|time ?stamp|datum|fecha|zeit|temps|дата|time ?step|step|generation|t"
        "|decimal (date|year)|yyyy ?(mm(dd)?|ddd|doy|jjj)|year ?doy|time ?stamp start"
    ),
}
_BEFORE_PRESENT_PATTERN = (
    r"\b(cal ?)?(k?yrs? ?|ka ?)?(bp|b2k)\b|before present|\bago\b|^age\b.*\b(ka|kyr|ma|myr)\b"
)
_REPLICATE_NAME = re.compile(
    r"(.*[ _.])?(plot|site|station|group|replicate|rep|subject|tank|pond|lake|transect|quadrat|block|mesocosm"
    r"|zone)([ _.]?(id|no))?",
    re.IGNORECASE,
)
_ANNOTATION_NAME = re.compile(r"(.*[ _.])?(id|no\.?|notes?|comments?)", re.IGNORECASE)


def get_time_role(name: str) -> str | None:
    """Return the time component that a column name denotes, or None.

    The result is a key of `_TIME_ROLE_PATTERNS`, such as "year" or "doy" (day of year), or "ago" for a time
    that counts backwards.
    """
    name = re.sub(r"(?i)\bB\.(P|C(\.E)?)\b\.?", lambda era: era[0].replace(".", ""), name)
    words = re.sub(r"[_.]|(?<=[a-z]{3})(?=[A-Z][a-z])", " ", name).lower()
    if re.search(_BEFORE_PRESENT_PATTERN, re.sub(r"[()\[\],]", " ", words)) and re.match(
        r"(cal )?(age|years?|yrs?|time|ka|kyr)", words
    ):
        return "ago"
    if re.match(r"((years?|yrs?)\W+bce?|cal ?b[pc]|(cal ?)?ky?bp|(cal ?)?ybp)\W*$", words):
        return "ago"
    words = re.sub(r"\s*[(\[,].*", "", words).strip()
    words = re.sub(r"^(sampl(e|ing)|survey|census|obs|calendar|elapsed) | (number|no|nr|num|utc)$", "", words)
    return next((role for role, pattern in _TIME_ROLE_PATTERNS.items() if re.fullmatch(pattern, words)), None)


def is_calendar_era_name(name: str) -> bool:
    """Return whether `name` contains AD or CE. Case matters: in lower case they are ordinary words."""
    return bool(re.search(r"\b(AD|CE)\b", name.replace("_", " ").replace(".", "")))


def is_replicate_name(name: str) -> bool:
    """Return whether `name` denotes replicate labels, as "plot" or "station_id" does."""
    return bool(_REPLICATE_NAME.fullmatch(name))


def is_annotation_name(name: str) -> bool:
    """Return whether `name` denotes comments or identifiers, as "notes" or "sample no" does."""
    return name != "NO" and bool(_ANNOTATION_NAME.fullmatch(name))  # NO may be nitric oxide
