"""The file picker of "Your own table", in the page."""

import pytest
from playwright.sync_api import expect

from tests.page.cells import get_output
from tests.page.support import disable_mathjax, wait_until_idle

TOTALS_CSV = "variant,visitors,conversions\nA,1000,48\nA,1200,62\nB,100,9\nB,200,21"


@pytest.fixture(scope="module")
def page(module_tab):
    page = disable_mathjax(module_tab)
    page.goto("book/real_data.html")
    return page


def choose_file(page, name, text, encoding="utf-8"):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode(encoding)}
    page.get_by_label("Your file").set_input_files(file)


def get_listing(page, index):
    """Return the listing that reads (0), compares (1) or simulates (2) the table."""
    return page.locator(".own-table ~ .cell .runnable").nth(index)


def get_message(page):
    return page.locator(".own-table .live-message")


def expect_output(page, index, text):
    expect(get_output(get_listing(page, index))).to_contain_text(text)


def expect_no_results(page):
    expect(page.locator(".own-table ~ .cell canvas:visible")).to_have_count(0)
    expect(page.locator(".own-table ~ .cell .cell_output:visible")).to_have_count(0)
    expect(get_output(get_listing(page, 1))).to_be_empty()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_file_is_decoded_and_never_sent(page, encoding):
    requests = []
    page.context.on(
        "request", lambda request: requests.append(f"{request.url} {request.post_data}")
    )
    label = f"secret é {encoding}"
    text = f"Day;Page;Spent\n1;{label};1,5 €\n2;{label};2,5 €\n3;new;4 €\n4;new;6 €\n"
    choose_file(page, f'Zoë "{encoding}".csv', text, encoding)
    expect_output(page, 0, f"{label}: 2.0")
    expect_output(page, 1, f"new minus {label}: 3")
    wait_until_idle(get_listing(page, 2))
    expect(get_output(get_listing(page, 2)).locator("canvas").first).to_be_visible()
    assert not any("secret" in request for request in requests)


def test_rare_successes_give_no_winner(page):
    choose_file(page, "rare.csv", "headline,shown,clicks\nA,100,0\nB,10000,100")
    expect(get_message(page)).to_contain_text("For rows of totals, give trials")
    page.get_by_label("Out of how many trials").select_option("shown")
    expect_output(page, 1, "95% confidence interval: -0.027 to 0.012")
    expect_output(page, 1, "No winner")


def test_totals_and_counts_are_preselected(page):
    choose_file(page, "totals.csv", TOTALS_CSV)
    expect_output(page, 0, "A: 0.0500")
    expect_output(page, 1, "B is ahead")
    choose_file(page, "counts.csv", "variant,converted,count\nA,1,50\nA,0,950\nB,1,200\nB,0,800")
    expect_output(page, 0, "B: 0.200")
    expect(page.get_by_label("How often it occurred")).to_have_value("count")


def test_numeric_table_asks_for_its_layout(page):
    choose_file(page, "wide.csv", "Red,Green,Blue\n1,0,1\n0,0,1\n0,1,1\n1,0,0\n0,0,1\n0,0,1")
    expect(get_message(page)).to_contain_text("layout")
    expect_no_results(page)
    page.get_by_label("What was tried").select_option(label="Each column is an option")
    for mean in ("Red: 0.33", "Green: 0.17", "Blue: 0.83"):
        expect_output(page, 0, mean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("one column\n1\n", "two columns or more"),
        ("A,1\nA,2\nB,3\nB,5", "needs a header"),
        ("PK\x03\x04", "workbook"),
        ("cafe,rating\na,1\na,\nb,2\nb,3\n", "could not be read. Its line 3 needs a number"),
    ],
)
def test_rejected_file_clears_the_results(page, text, message):
    choose_file(page, "totals.csv", TOTALS_CSV)
    expect_output(page, 1, "B is ahead")
    choose_file(page, "rejected.csv", text)
    expect(get_message(page)).to_contain_text(message)
    expect_no_results(page)
    expect(get_output(get_listing(page, 0))).not_to_contain_text("A: 0.05")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("A,0.1\nA,0.1\nA,0.1\nB,0.1\nB,0.1", "A: 0.1 from 3"),
        ("A,2e15\nA,4e15\nB,5e15\nB,7e15", "A: 3000000000000000"),
    ],
)
def test_constant_and_large_outcomes_give_results(page, rows, expected):
    choose_file(page, "extreme.csv", f"option,outcome\n{rows}")
    expect_output(page, 0, expected)
    expect_output(page, 1, "No winner")
    expect(get_listing(page, 2)).to_have_attribute("data-result", "ok")


def test_column_choice_survives_a_reload(page):
    text = "page,orders,seconds,note\nold,1,9,a\nold,2,8,b\nnew,5,1,c\nnew,6,2,d"
    choose_file(page, "shop.csv", text)
    expect_output(page, 1, "old minus new")
    page.get_by_label("What it paid").select_option("note")
    expect(get_message(page)).to_contain_text("choose another column")
    page.get_by_label("What it paid").select_option("orders")
    expect_output(page, 1, "new minus old")
    page.reload()
    expect(get_message(page)).to_contain_text("Choose shop.csv again")
    expect_no_results(page)
    choose_file(page, "shop.csv", text)
    expect_output(page, 1, "new minus old")
    expect(page.get_by_label("What it paid")).to_have_value("orders")
