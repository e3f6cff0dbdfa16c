"""Codecs between each type of pandas time index and floats on which its regular grid is linear."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.time_index import USE_ROW_ORDER
from edm_widgets.exceptions import InvalidInputError

type _Datetimes = NDArray[np.datetime64]

DAY = 86_400e6  # in microseconds, the unit of encoded datetimes and durations
YEAR = 365.25 * DAY
ONE_DAY, ONE_MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")
EPOCH = np.datetime64("1970-01-01")
PERIOD_UNIT_NAMES = {"Y": "years", "Q": "quarters", "M": "months", "W": "weeks", "D": "days", "h": "hours"}
_CUSTOM_MONTH_OFFSETS = (
    pd.offsets.CustomBusinessMonthBegin,
    pd.offsets.CustomBusinessMonthEnd,
    pd.offsets.WeekOfMonth,
    pd.offsets.LastWeekOfMonth,
)


class TimeCodec:
    """Converts times to floats and back. This base class is the identity, for a float index."""

    year_length: float | None = None  # in encoded units; None without a calendar
    day_length: float | None = None  # in encoded units; None or 0 if days cannot be resolved
    unit_name: str = ""  # the plural name of the encoded unit, if durations are always given in it

    def encode(self, times: pd.Index) -> FloatArray:
        """Convert times to floats."""
        return times.to_numpy(float)

    def decode(self, encoded: FloatArray) -> pd.Index:
        """Convert floats to an index of the original type."""
        return pd.Index(encoded)


def select_time_codec(index: pd.Index) -> TimeCodec:
    """Return the codec that suits the dtype, frequency and spacing of `index`."""
    if isinstance(index, pd.PeriodIndex):
        return _PeriodCodec(index)
    if isinstance(index, pd.TimedeltaIndex):
        return _TimedeltaCodec()
    if isinstance(index, pd.DatetimeIndex):
        if isinstance(index.freq, pd.offsets.BusinessDay):
            return _WorkingDayCodec(index)
        local_times = index.tz_localize(None)
        intervals = np.diff(np.unique(_to_microseconds(local_times)))
        step = float(np.median(intervals)) if len(intervals) else DAY
        if step > 24 * DAY and (anchor := _find_month_anchor(index)):
            return _MonthCodec(index, anchor)
        if step > 27 * DAY and _has_fixed_day_of_month(local_times):
            return _MonthCodec(index)
        if 12 * DAY < step < 19 * DAY and _is_semi_monthly(local_times):
            return _SemiMonthCodec(index)
        if 25 * DAY < step < 36 * DAY and np.ptp(local_times.day) <= 15 and np.ptp(intervals) > 0:
            return _JitteredMonthCodec(index)
        return _DatetimeCodec(index, use_local_time=step > 0.9 * DAY)
    if index.dtype.kind in "iu":
        return _IntegerCodec()
    if not np.isfinite(index.to_numpy(float)).all():
        raise InvalidInputError(
            "The index holds an infinite time. Remove that row.", USE_ROW_ORDER, code="missing_time"
        )
    return TimeCodec()


def _has_fixed_day_of_month(dates: pd.DatetimeIndex) -> bool:
    """Return whether all `dates` have one day of the month, clipped to the length of shorter months."""
    days = dates.day.to_numpy()
    last_day = days.max(initial=0)
    return bool((days == last_day).all() or (days == np.minimum(last_day, dates.days_in_month)).all())


def _is_semi_monthly(dates: pd.DatetimeIndex) -> bool:
    """Return whether `dates` fall on two fixed days of the month, 13 to 17 days apart."""
    later = dates[dates.day != dates.day.min()]
    return len(later) > 1 and _has_fixed_day_of_month(later) and 13 <= later.day.max() - dates.day.min() <= 17


def _find_month_anchor(index: pd.DatetimeIndex) -> pd.DateOffset | None:
    """Return the offset, such as the last business day, that gives `index` a varying day of the month."""
    if isinstance(index.freq, _CUSTOM_MONTH_OFFSETS):
        return index.freq.base
    local_times = index.tz_localize(None)
    if index.freq is None:
        has_fixed_day = _has_fixed_day_of_month(local_times)
    else:
        has_fixed_day = not index.freq.base.freqstr.startswith("B")
    if has_fixed_day:
        return None
    anchors = [pd.offsets.BMonthEnd(), pd.offsets.BMonthBegin()]
    weekday, week = local_times[0].weekday(), (local_times[0].day - 1) // 7
    if len(local_times) > 12:  # up to 12 dates at four-week steps can share a week of the month
        anchors += [
            pd.offsets.LastWeekOfMonth(weekday=weekday),
            pd.offsets.WeekOfMonth(week=min(week, 3), weekday=weekday),
        ]
    return next((anchor for anchor in anchors if all(map(anchor.is_on_offset, local_times))), None)


def _to_microseconds(index: pd.Index) -> FloatArray:
    return index.as_unit("us").asi8.astype(float)


def _round_to_integers(values: FloatArray) -> IntArray:
    return np.rint(values).astype(np.int64)


def _count_months_since_epoch(times: pd.Index) -> IntArray:
    return (times.year.to_numpy(np.int64) - 1970) * 12 + times.month.to_numpy(np.int64) - 1


def _get_day_of_month(months: _Datetimes, day: int | IntArray) -> _Datetimes:
    """Return the date of `day` in each of `months`, clipped to the month's last day."""
    first_days, next_first_days = months.astype("datetime64[D]"), (months + ONE_MONTH).astype("datetime64[D]")
    return np.minimum(first_days + (day - 1) * ONE_DAY, next_first_days - ONE_DAY)


def _get_first_time_of_day(index: pd.DatetimeIndex) -> np.timedelta64:
    return (index[0] - index[0].normalize()).to_timedelta64().astype("timedelta64[us]")


class _IntegerCodec(TimeCodec):
    """Encodes integer times, such as years, as themselves."""

    def decode(self, encoded: FloatArray) -> pd.Index:
        return pd.Index(_round_to_integers(encoded))


class _TimedeltaCodec(TimeCodec):
    """Encodes durations as microseconds."""

    day_length = DAY

    def encode(self, times: pd.Index) -> FloatArray:
        return _to_microseconds(times)

    def decode(self, encoded: FloatArray) -> pd.Index:
        return pd.to_timedelta(_round_to_integers(encoded), unit="us")


class _PeriodCodec(TimeCodec):
    """Encodes periods as their ordinals."""

    def __init__(self, index: pd.PeriodIndex) -> None:
        self.frequency, frequency_code = index.freq, index.freqstr.split("-")[0]
        self.year_length = {"M": 12, "Q": 4, "W": 365.25 / 7, "D": 365.25}.get(frequency_code)
        self.unit_name = PERIOD_UNIT_NAMES.get(frequency_code, f"periods of {index.freqstr}")

    def encode(self, times: pd.Index) -> FloatArray:
        return times.asi8.astype(float)

    def decode(self, encoded: FloatArray) -> pd.Index:
        return pd.PeriodIndex.from_ordinals(_round_to_integers(encoded), freq=self.frequency)


class _DatetimeCodec(TimeCodec):
    """Encodes datetimes as microseconds since the epoch.

    Steps of a day or more count in local time, and shorter ones in UTC, so that both stay regular across a
    daylight-saving transition.
    """

    year_length, day_length = YEAR, DAY

    def __init__(self, index: pd.DatetimeIndex, use_local_time: bool) -> None:
        self.time_zone, self.datetime_unit = index.tz, index.unit
        self.encoding_zone = index.tz if use_local_time else index.tz and "UTC"
        self.resolution = DAY if use_local_time and index.is_normalized else 1.0

    def encode(self, times: pd.Index) -> FloatArray:
        if self.encoding_zone:
            times = times.tz_convert(self.encoding_zone).tz_localize(None)
        return _to_microseconds(times)

    def decode(self, encoded: FloatArray) -> pd.Index:
        microseconds = _round_to_integers(np.rint(encoded / self.resolution) * self.resolution)
        return self._localise_times(microseconds.astype("datetime64[us]"))

    def _localise_times(self, naive_times: _Datetimes) -> pd.Index:
        """Restore the original time zone and unit to times that are given in `encoding_zone`."""
        is_dst = np.ones(len(naive_times), bool)  # selects the first occurrence of a repeated hour
        times = pd.DatetimeIndex(naive_times).tz_localize(
            self.encoding_zone, ambiguous=is_dst, nonexistent="shift_forward"
        )
        return (times.tz_convert(self.time_zone) if self.time_zone else times).as_unit(self.datetime_unit)


class _WorkingDayCodec(_DatetimeCodec):
    """Encodes dates with a business-day frequency as working days since the epoch."""

    def __init__(self, index: pd.DatetimeIndex) -> None:
        super().__init__(index, use_local_time=True)
        # Stored as keyword arguments, because a numpy.busdaycalendar cannot be pickled.
        self.calendar = {
            name: getattr(index.freq, name) for name in ("weekmask", "holidays") if getattr(index.freq, name)
        }
        self.year_length, self.day_length = 365.25 * np.busdaycalendar(**self.calendar).weekmask.mean(), 0
        self.unit_name = "working days"

    def encode(self, times: pd.Index) -> FloatArray:
        days = times.tz_localize(None).to_numpy("datetime64[D]")
        return np.busday_count(EPOCH, days, **self.calendar) * 1.0

    def decode(self, encoded: FloatArray) -> pd.Index:
        days = np.busday_offset(EPOCH, _round_to_integers(encoded), "forward", **self.calendar)
        return self._localise_times(days.astype("datetime64[us]"))


class _MonthCodec(_DatetimeCodec):
    """Encodes dates as integer months, quarters or years, so that a period's first and last day match.

    `anchor` selects the decoded day within each month, if that day is not fixed.
    """

    def __init__(self, index: pd.DatetimeIndex, anchor: pd.DateOffset | None = None) -> None:
        super().__init__(index, use_local_time=True)
        self.anchor = anchor
        months = _count_months_since_epoch(index)
        self.months_per_period = next(count for count in (12, 3, 1) if len(np.unique(months % count)) == 1)
        self.month_offset = months[0] % self.months_per_period
        self.day_of_month = 31 if index.is_month_end.all() else int(index.day.max())
        self.time_of_day = _get_first_time_of_day(index)
        self.year_length, self.day_length = 12 / self.months_per_period, 0

    def encode(self, times: pd.Index) -> FloatArray:
        return (_count_months_since_epoch(times) // self.months_per_period).astype(float)

    def decode(self, encoded: FloatArray) -> pd.Index:
        month_counts = _round_to_integers(encoded) * self.months_per_period + self.month_offset
        months = month_counts.astype("datetime64[M]")
        if self.anchor is None:
            return self._localise_times(_get_day_of_month(months, self.day_of_month) + self.time_of_day)
        days = pd.DatetimeIndex([self.anchor.rollforward(first) for first in pd.DatetimeIndex(months)])
        return self._localise_times(days.to_numpy("datetime64[D]") + self.time_of_day)


class _SemiMonthCodec(_DatetimeCodec):
    """Encodes two fixed days of each month, such as the 1st and the 15th, as half months."""

    def __init__(self, index: pd.DatetimeIndex) -> None:
        super().__init__(index, use_local_time=True)
        self.days_of_month = np.array([index.day.min(), index.day.max()])
        self.time_of_day = _get_first_time_of_day(index)
        self.year_length, self.day_length = 24, 0

    def encode(self, times: pd.Index) -> FloatArray:
        return 2.0 * _count_months_since_epoch(times) + (times.day.to_numpy() > self.days_of_month.mean())

    def decode(self, encoded: FloatArray) -> pd.Index:
        months, halves = np.divmod(_round_to_integers(encoded), 2)
        days = _get_day_of_month(months.astype("datetime64[M]"), self.days_of_month[halves])
        return self._localise_times(days + self.time_of_day)


class _JitteredMonthCodec(_DatetimeCodec):
    """Encodes monthly dates within about a week of a central day as months, plus 1/32 per day of offset."""

    def __init__(self, index: pd.DatetimeIndex) -> None:
        super().__init__(index, use_local_time=True)
        self.central_day = (int(index.day.min()) + int(index.day.max())) // 2
        self.year_length, self.day_length = 12, 0

    def encode(self, times: pd.Index) -> FloatArray:
        return _count_months_since_epoch(times) + (times.day.to_numpy() - self.central_day) / 32

    def decode(self, encoded: FloatArray) -> pd.Index:
        months = _round_to_integers(encoded)
        days = _round_to_integers((encoded - months) * 32) + self.central_day - 1
        return self._localise_times(months.astype("datetime64[M]").astype("datetime64[D]") + days * ONE_DAY)
