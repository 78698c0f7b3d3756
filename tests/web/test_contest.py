"""A whole small contest, in a real browser."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, Person
from tests.support.contests import BROKEN, FAIR, PERFECT, POOR, Hosted
from tests.support.wire import KEY

NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture
def visitor(hatgame, browser, write):
    hosted, people = Hosted(hatgame), []
    with hosted.http, ExitStack() as stack:

        def arrive(**options):
            people.append(Person(browser, hosted.page, **options))
            stack.callback(people[-1].context.close)
            return people[-1]

        terms = {"task": "Win <i>every</i> round.", "closes": "2999-01-01T00:00Z"}
        terms["sample_games"] = [{"game": "rainbow", "players": 2, "colours": 2}]
        hosted.start(entries=[str(write("mark.py", POOR))], contest=terms)
        yield arrive
    assert [error for person in people for error in person.errors] == []


def choose_file(person, label, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    person.page.get_by_label(label).set_input_files(file)


def test_from_the_roster_to_the_grades(visitor):
    organiser = visitor(size=DESKTOP).go(f"organise?key={KEY}")
    choose_file(organiser, "A class list", "class.csv", f"ID,Name\n1,{NAME}\n2,Bo\n")
    organiser.press("Invite")
    link = organiser.page.locator(".links code").first.inner_text()
    token = link.rpartition("/")[2]
    organiser.audit()

    entrant = visitor().go(link.partition("#")[2])
    entrant.sees("Win <i>every</i> round.")
    entrant.sees(NAME)
    assert token not in entrant.page.url
    for source, outcome in (PERFECT, "Scored 100.00%"), (BROKEN, "<b>oops</b>"), (FAIR, "75.00%"):
        choose_file(entrant, "Your bot", "bot.py", source)
        entrant.press("Submit")
        entrant.sees(outcome)
    expect(entrant.page.locator(".standings tbody tr").first).to_contain_text(NAME)
    first = entrant.page.locator(".submission").last
    first.get_by_role("button", name="Use in the final").click()
    expect(first).to_contain_text("Counts for the final")
    entrant.audit()

    projector = visitor(size=DESKTOP, scheme="dark").go("board")
    projector.sees("reference bot")
    expect(projector.page.locator(".plot path.series-0")).to_have_count(1)
    projector.audit()

    onlooker = visitor().go("contest")
    onlooker.page.get_by_role("link", name="Watch mark").click()
    onlooker.sees("as mark 0 knew it")

    organiser.press(NAME)
    organiser.sees("Failed")
    organiser.press("Close now")
    projector.sees("The final is over")
    expect(projector.page.locator(".standings tbody tr").first).to_contain_text("100.00%")
    entrant.sees("rank 1 of 2")
    grades = [
        (row["ID"], row["Name"], row["rank"]) for row in organiser.download("Download grades")
    ]
    assert grades == [("1", NAME, "1"), ("2", "Bo", "")]
    assert [url for url in entrant.requests if token in url] == []
