from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.exact.decimals import outward, plain_decimal, proved_decimal, rounded
from oddsbook.exact.strength import strength_label
from oddsbook.exact.values import Bounds, Estimate, Formula
from oddsbook.publish.text.numbers import Formatter
from oddsbook.publish.text.wording import Wording
from oddsbook.support.sheets import csv_bytes

PLAIN = Formatter(6, "plain")
sizes = st.integers(0, 500).flatmap(lambda digits: st.integers(1, 10**digits))


@settings(derandomize=True, max_examples=400)
@given(sizes, sizes, st.sampled_from([1, -1]), st.integers(1, 30))
def test_rounding_is_correct(top, bottom, sign, digits):
    value = Fraction(sign * top, bottom)
    number, is_exact = rounded(value, digits)
    power = len(str(top)) - len(str(bottom)) + 1
    while Fraction(10) ** power > abs(value):
        power -= 1
    unit = Fraction(10) ** (power + 1 - digits)
    assert Fraction(number) == sign * int(abs(value) / unit + Fraction(1, 2)) * unit
    assert is_exact == (Fraction(number) == value)


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (Fraction(5, 54), "auto", "5/54 ~ 0.0925926"),
        (Fraction(-1, 8), "auto", "-1/8 = -0.125"),
        (Fraction(0), "auto", "0"),
        (Fraction(30240), "auto", "30240"),
        (Fraction(10**7), "auto", "10,000,000"),
        (Fraction(123456789, 10), "decimal", "12,345,679"),
        (Fraction(1, 3 * 10**400), "decimal", "3.33333e-401"),
        (Fraction(1, 3 * 10**400), "odds", "1 in 3e400"),
        (Fraction(3, 200), "odds", "1 in 66.6667"),
        (Fraction(0), "odds", "0"),
        (Fraction(1, 8), "percent", "12.5%"),
        (Fraction(2, 3), "about", "about 0.666667"),
        (Fraction(1234565, 10**7) - Fraction(1, 10**90), "decimal", "0.123456"),
        (Fraction(1234565, 10**7), "decimal", "0.123457"),
        (1 - Fraction(1, 3 * 10**8), "decimal", "0.9999999967"),
        (Fraction(1000001, 1000003), "given", "1000001/1000003"),
    ],
)
def test_styles(value, style, text):
    assert getattr(PLAIN, style)(value) == text


def test_a_fraction_is_whole_up_to_fifty_digits_and_shortened_at_thirty_thousand():
    assert PLAIN.fraction(Fraction(1, 10**49 + 1)) == f"1/{10**49 + 1}"
    huge = Fraction(10**29999 + 7, 3 * 10**29999 + 1)
    assert PLAIN.fraction(huge) == "100000000000...000000000007/300000000000...000000000001"
    assert PLAIN.auto(huge) == "0.333333"
    assert Decimal(plain_decimal(huge)) == Decimal("0.333333333333333")


def test_notations():
    value = Fraction(-1, 3 * 10**9)
    assert Formatter(2, "tex").auto(value) == r"-\frac{1}{3000000000} \approx -3.3 \times 10^{-10}"
    assert Formatter(2).decimal(value) == "−3.3\xa0×\xa010^−10^"


def test_text_never_becomes_a_spreadsheet_formula():
    rows = [["=1+1"], ["@x"], ["+1"], ["-1+A1"], [" =x"], ["-1/18"], [-0.5], ["-1e-400"]]
    lines = csv_bytes(["=head"], rows).decode().splitlines()
    assert lines == ["'=head", "'=1+1", "'@x", "'+1", "'-1+A1", "' =x", "-1/18", "-0.5", "-1e-400"]


def between(low, high):
    return Bounds(Fraction(low), Fraction(high))


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (between("0.53059272501", "0.53059272509"), "auto", "about 0.530592725"),
        (between("0.53059272501", "0.53059272509"), "decimal", "0.530593"),
        (between("0.4999999999", "0.5000000001"), "decimal", "0.500000"),
        (between("0.12345649999", "0.12345650001"), "decimal", "0.1234565"),
        (between("0.1231", "0.1239"), "decimal", "0.12"),
        (between("12310", "12390"), "decimal", "1.2e4"),
        (between("-0.001", "0.00123"), "decimal", "-0.001 to 0.0013"),
        (between("0.99999999971", "0.99999999972"), "decimal", "0.9999999997"),
        (between("0.999999999", 1), "decimal", "0.999999999 to 1"),
        (between("0.1231", "0.1232"), "percent", "12.3%"),
        (between("0.1231", "0.1232"), "odds", "1 in 8.12"),
        (Estimate(0.5417234, 0.000157, 10**7), "auto", "0.54172 +/- 0.00016"),
        (Estimate(0.5417234, 0.00057, 10**6), "fraction", "0.5417 +/- 0.0006"),
        (Estimate(0.5, 0.05, 100), "about", "about 0.50"),
        (Estimate(0.5417234, 0.005, 10**4), "percent", "54.2%"),
        (Estimate(0.1, 0.027, 100), "odds", "1 in 10"),
        (Estimate(0.5417, 0.0006, 10**6), "odds", "1 in 1.8460"),
        (Estimate(12345.6, 400.0, 100), "auto", "12300 +/- 400"),
        (Estimate(12345.6, 400.0, 100), "decimal", "1.23e4"),
        (Estimate(-0.00001, 0.004, 100), "decimal", "0.000"),
        (1 - Fraction(1, 3 * 10**8), "percent", "99.99999967%"),
        (1 - Fraction(1, 10**400), "decimal", "0.999999"),
    ],
)
def test_only_known_digits_are_printed(value, style, text):
    assert getattr(PLAIN, style)(value) == text


@settings(derandomize=True, max_examples=300)
@given(st.integers(-(10**9), 10**9), st.integers(0, 10**6), st.integers(0, 14), st.integers(1, 12), st.data())
def test_proved_digits_are_the_rounding_of_every_number_within_the_bounds(low, width, power, digits, data):
    bounds = Bounds(Fraction(low, 10**power), Fraction(low + width, 10**power))
    inside = Fraction(data.draw(st.integers(low, low + width)), 10**power)
    if (number := proved_decimal(bounds, digits)) is None:
        ends = outward(bounds)
        assert Fraction(ends[0]) <= inside <= Fraction(ends[1])
    else:
        assert number == rounded(inside, len(number.as_tuple().digits))[0]


def test_a_table_has_the_label_of_its_weakest_entry():
    table = {"a": Fraction(1, 3), "b": between("0.12341", "0.12342"), "c": between("0.121", "0.122")}
    assert strength_label(table["a"]) == "exact"
    assert strength_label(table) == "proved to 2 digits"
    assert strength_label([table, Estimate(0.5, 0.1, 25)]) == "estimated"


@pytest.mark.parametrize("power", [8, 16, 25, 4000])
def test_a_chance_below_one_never_reads_as_one(power):
    assert Decimal(plain_decimal(1 - Fraction(1, 3 * 10**power), 7)) < 1


def test_any_kind_of_value_is_cited():
    table = {"a*": Formula("p/2"), "b": "stop_", "c": between("0.121", "0.122"), "d": None}
    assert Wording(6).cited(table) == r"a\*\: $\frac{p}{2}$; b\: stop\_; c\: 0.12; d\: none"
