"""Zips and rosters, as people really make them and as they should not."""

import io
import select
import socket
import stat
import struct
from contextlib import ExitStack
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile, ZipInfo

import httpx
import pytest

from hatgame.errors import InputError
from hatgame.zips import MAX_FILES, MAX_UNZIPPED, MAX_ZIPPED, unzipped
from hatgame_server.hosting.roster import MAX_ROWS, read_roster
from tests.support.contests import FAIR
from tests.support.tournaments import wait_for


def zip_of(*names, data=b"x", method=ZIP_DEFLATED, mode=0):
    with ZipFile(out := io.BytesIO(), "w") as archive:
        for name in names:
            (info := ZipInfo(name)).external_attr = mode << 16
            archive.writestr(info, data, method)
    return out.getvalue()


@pytest.mark.parametrize(
    "names",
    [
        ["bot.py", "lib/a.py"],
        [
            "My bot/",
            "My bot/bot.py",
            "My bot/.DS_Store",
            "My bot/Icon\r",
            "My bot/lib/a.py",
            "__MACOSX/My bot/._bot.py",
        ],
        ["My bot\\bot.py", "My bot\\lib\\a.py", "My bot\\Thumbs.db"],
        ["./a/b/bot.py", "./a/b/lib/a.py", "./a/b/__pycache__/bot.pyc", "./a/.git/HEAD"],
    ],
    ids=["plain", "Finder", "Explorer", "a checkout"],
)
def test_a_zip_reads_as_the_folder_that_was_meant(names):
    assert [file.name for file in unzipped(zip_of(*names)).files] == ["bot.py", "lib/a.py"]


def test_a_name_may_have_any_space_or_emoji():
    names = ["10.00\u202fAM.png", "bot.py", "\N{MAN}\u200d\N{PERSONAL COMPUTER}.txt"]
    assert [file.name for file in unzipped(zip_of(*names)).files] == names


def understated():
    data = zip_of("bot.py", data=bytes(MAX_UNZIPPED + 1))
    return data.replace(struct.pack("<I", MAX_UNZIPPED + 1), struct.pack("<I", 10))


BAD_ZIPS = {
    "leads outside": lambda: zip_of("bot.py", "../bot.py"),
    "'/etc/x' leads outside": lambda: zip_of("/etc/x"),
    "'C:/x' leads outside": lambda: zip_of("C:\\x"),
    "'a:b.py' leads outside": lambda: zip_of("once unwrapped/a:b.py"),
    "1,000 folders": lambda: zip_of(*(f"{n}/{'a/' * 110}x" for n in range(10))),
    "is a link": lambda: zip_of("bot.py", mode=stat.S_IFLNK),
    "20 MiB": lambda: zip_of("bot.py", data=bytes(MAX_UNZIPPED + 1)),
    "is damaged": understated,
    "1,000 files": lambda: zip_of(*map(str, range(MAX_FILES + 1))),
    "unusual compression": lambda: zip_of("bot.py", method=ZIP_BZIP2),
    "twice": lambda: zip_of("a", "a/b"),
    "control characters": lambda: zip_of("a\x1b[2J"),
    "no files": lambda: zip_of("empty/"),
    "not a zip": lambda: b"def guess(view): ...",
}


@pytest.mark.parametrize("problem", BAD_ZIPS)
def test_a_bad_zip(problem):
    with pytest.raises(InputError, match=problem):
        unzipped(BAD_ZIPS[problem]())


def test_a_refused_upload_costs_nothing(hosted):
    hosted.start(contest={"submissions_per_hour": 2}).invite("Ada")
    refused = [
        hosted.upload("Ada", bytes(MAX_ZIPPED + 1)),
        hosted.upload("Ada", zip_of("../bot.py"), "bot.zip"),
        hosted.upload("Ada", b""),
        hosted.upload("Ada", FAIR, ".."),
        hosted.upload("Ada", FAIR, "notes.docx"),
        hosted.upload("Ada", FAIR, "._bot.py"),
        hosted.upload("Ada", zip_of("inner.zip"), "bot.zip"),
    ]
    assert [response.status_code for response in refused] == [413, *[400] * 6]
    assert hosted.scored("Ada", zip_of("My bot/bot.py", data=FAIR), "My bot.ZIP")["score"] == 0.75
    unclear = hosted.scored("Ada", zip_of("a.txt", "b.txt"), "notes.zip")
    assert unclear["status"] == "failed"
    assert "no script or source file" in unclear["notes"]
    assert str(hosted.folder) not in unclear["notes"]
    assert "hatgame-" not in unclear["notes"]
    too_many = hosted.upload("Ada", FAIR)
    assert too_many.status_code == 429
    assert 3000 < int(too_many.headers["Retry-After"]) <= 3600


def test_one_senders_stalled_uploads_hold_up_nobody_else_and_cost_nothing(hosted):
    hosted.start().invite("Ada", "Bob")
    head = "POST /contest/submissions?file=bot.py HTTP/1.1\r\nHost: x\r\nContent-Length: 999\r\n"
    head += f"Authorization: Bearer {hosted.tokens['Ada']}\r\nExpect: 100-continue\r\n\r\n"
    with ExitStack() as stack:
        address = "127.0.0.1", httpx.URL(hosted.page).port
        stalled = [stack.enter_context(socket.create_connection(address)) for _ in range(10)]
        for each in stalled:
            each.sendall(head.encode())
        wait_for(lambda: len(select.select(stalled, [], [], 0)[0]) >= 3)
        assert hosted.submit("Bob", FAIR) == 1
        assert len(select.select(stalled, [], [], 0)[0]) == 3  # only these were told to go on
    assert hosted.submit("Ada", FAIR) == 2
    assert "Traceback" not in hosted.kill()


@pytest.mark.parametrize(
    "data",
    [
        "Name\nZoë Li\nBo Ng".encode(),
        "Zoë Li\r\nBo Ng\r\n".encode(),
        'ID,Full name\r\n1,"Zoë Li"\r\n,\r\n2, Bo Ng \r\n'.encode("utf-8-sig"),
        "sep=;\r\nID;NAME;Mark\r\n1;Zoë Li;1,5\r\n2;Bo Ng\r\n".encode(),
        "Surname\tFirst name\nLi\tZoë\nNg\tBo\n".encode("utf-16"),
        "Class 7B,\nExported on 3 May\n\nID,Name\n1,Zoë Li\n2,Bo Ng".encode(),
        "Name,Surname\rZoë,Li\rBo,Ng\r".encode(),
    ],
)
def test_a_roster_as_a_spreadsheet_saves_it(data):
    assert [person.name for person in read_roster(data)] == ["Zoë Li", "Bo Ng"]


BAD_ROSTERS = {
    "row 2 and row 3 are both ADA": b"Name\nAda\nADA",
    "row 3 has no name": b"Name,ID\nAda,1\n,2",
    "headed Name.*--column": b"Login,ID\nada,1",
    "save it as CSV": zip_of("xl/workbook.xml"),
    "nobody to invite": b"Name,ID\n",
    "10,000 people": b"Name\n" + b"a\n" * (MAX_ROWS + 1),
}


@pytest.mark.parametrize("problem", BAD_ROSTERS)
def test_a_bad_roster(problem):
    with pytest.raises(InputError, match=problem):
        read_roster(BAD_ROSTERS[problem])
