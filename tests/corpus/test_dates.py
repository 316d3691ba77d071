# ruff: noqa: SIM905
import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from differentia.corpus import InputError
from differentia.corpus.dates import Date, period_key, read_date, read_dates


def column(values, field="date"):
    dates = read_dates(values, field)
    return dates and [str(dates[value]) if value in dates else None for value in values]


@pytest.mark.parametrize(
    "written",
    """2022-03-17|2022/3/17|2022.03.17|20220317|20220317.0|20220317093000|20220317T093000Z|17.03.2022|17. 3. 2022
    |17/03/22|3/17/2022 9:30|3-17-22|17-Mar-22|17MAR2022|March 17th, 2022|Thursday, 17 March 2022|2022 Mar 17
    |17. März 2022|17 de marzo de 2022|2022年3月17日|2022. 3. 17.|2022-03-17T00:00:00+09:00|2022-03-17 23:59:59.5-08:00
    |2022/03/17 3:04:05 PM EDT|Thu Mar 17 20:19:24 +0000 2022|Thu, 17 Mar 2022 23:10:00 GMT|2022/03/17/|44637|44637.75
    |1647500000|1647500000.25|1647500000000|1.6475e+12|1647500000000000000|2022 Mar 17-23|Thu 17/03/2022""".split("|"),
)
def test_spellings_of_one_day(written):
    assert read_date(written) == Date(2022, 3, 17)
    assert column([written]) == ["2022-03-17"]


@pytest.mark.parametrize(
    ("written", "date"),
    [
        *((text, "2020-10") for text in ("2020-10", "10.2020", "10.202", "10/2020", "202010", "Oct-20", "2020/10//")),
        *((text, "2020-10") for text in ("2020 Oct-Nov", "OCT 2020", "2020-10-00", "2020.10")),
        *((text, "2020") for text in ("2020", "2020.0", "2020///", "2020 Spring", "Q3 FY20", "2020/21", "c. 2020")),
        ("03/04/2020", "2020"),
        ("1641-05-12", "1641-05-12"),
        ("25/01/65", "1965-01-25"),
        *((text, "None") for text in ("9999", "9999-12-31", "0", "-99", "n.d.", "in press", "October 15", "12.5")),
    ],
)
def test_a_date_keeps_its_precision(written, date):
    assert str(read_date(written)) == date


def test_numbers_are_dates_only_in_a_field_of_dates():
    assert [read_date("43480", field) for field in ("salary", "reaction time")] == [None, None]
    assert read_date("43480", "StartDate") == Date(2019, 1, 15)
    assert read_date("1609840800", "created_utc") == Date(2021, 1, 5)
    assert column(["43480", "51200"], "salary") is None
    assert column(["1200", "1900"], "words") is None
    assert column(["20191105", "20200103"], "sent") == ["2019-11-05", "2020-01-03"]


def test_a_column_decides_the_order_of_day_and_month():
    assert column(["03/04/2020", "25/04/2020"]) == ["2020-04-03", "2020-04-25"]
    assert column(["03/04/2020", "04/25/2020"]) == ["2020-03-04", "2020-04-25"]
    assert column(["3. 4. 2020", "5. 6. 2020"]) == ["2020-04-03", "2020-06-05"]
    for values, cause in (
        (["03/04/2020", "05/06/2020"], "day or the month first, as in '03/04/2020'"),
        (["25/04/2020", "04/25/2020"], "day first in '25/04/2020', but the month first in '04/25/2020'"),
        (["21/03/05", "21/04/28"], "year first or last"),
    ):
        with pytest.raises(InputError, match=cause):
            read_dates(values, "date")


def test_missing_values_and_mixed_forms():
    assert column(["2018", "9999", "9999", "2019"], "year") == ["2018", None, None, "2019"]
    assert column(["2018-01-15", "43480", "2019 Spring", "2020"]) == ["2018-01-15", "2019-01-15", "2019", "2020"]


@pytest.mark.parametrize(
    "labels",
    [
        ["2007/08", "2011/12", "2012/13"],
        ["Q3 FY20", "Q4 FY20", "Q1 FY21"],
        ["wave 2", "wave 10"],
        ["Q4 2019", "Q1 2020"],
    ],
)
def test_names_of_periods_are_no_dates_but_have_an_order(labels):
    assert read_dates(labels, "date") is None
    assert sorted(labels, key=period_key, reverse=True) == labels[::-1]


@settings(max_examples=60)
@given(
    st.lists(st.dates(datetime.date(1975, 1, 1), datetime.date(2024, 12, 31)), max_size=4),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y %H:%M", "%d.%m.%y", "%d-%b-%y", "%B %d, %Y", "%Y%m%d", "%c"]),
)
def test_what_strftime_writes_is_read_back(days, form):
    days = [datetime.date(1999, 1, 31), *days]
    assert column([day.strftime(form) for day in days]) == [day.isoformat() for day in days]


@given(st.text("0123456789-/. :TeQfyjan+", max_size=24))
def test_any_value_gives_a_date_or_none(text):
    date = read_date(text)
    assert date is None or 1000 <= date.year < 2200


@pytest.mark.parametrize(
    "written",
    ["mar. 18 janv. 2022", "mar, 18 ene 2022", "14:03 18/01/2022", "2022:01:18 12:00:00", "2022_01_18", "2022–01–18"]
    + ["\u200e1/\u200e18/\u200e2022", '="2022-01-18"', "1.18.2022"],
)
def test_what_stands_around_a_date(written):
    assert column([written]) == ["2022-01-18"]


def test_a_column_outweighs_the_usual_reading_of_one_value():
    assert column(["1.5.2021", "1.13.2021"]) == ["2021-01-05", "2021-01-13"]
    assert column(["1.5.2021", "2.5.2021"]) == ["2021-05-01", "2021-05-02"]
    assert column(["2020.09", "2020.1", "2020.11"]) == ["2020-09", "2020-10", "2020-11"]


@pytest.mark.parametrize("values", [["05012021", "25022020"], ["01/21", "12/20"], ["25/01/2564"], ["210105", "210213"]])
def test_dates_in_an_unknown_form_are_refused_and_not_sorted_as_names(values):
    with pytest.raises(InputError, match=f"cannot read the dates in 'date', such as '{values[0]}'"):
        read_dates(values, "date")
    assert read_dates(values, "code") is None
