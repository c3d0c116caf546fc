"""Random moves across two children and all pages, against a plain model of what each should hold."""

import os
import random
from dataclasses import dataclass, field

import pytest
from playwright.sync_api import expect

from calvaria.engine.clinic.case_files import read_case
from calvaria.engine.cranium.scan import CIRCUMFERENCE

from .support.browser import choose, click, go_to, saved
from .support.records import add_scans, kept, open_file, photo, values

SEEDS = range(int(os.environ.get("CALVARIA_TEST_SEEDS", 1)))
MOVES, DROPS = 70, 6
PAGES = ["Child", "Scan", "Cohort", "Norms", "Build", "Shapes", "Annotate"]


@dataclass(eq=False)
class Row:
    """A visit's head, typed in a ``unit``, or the scan of a head of so many ``months``."""

    text: str = ""
    unit: str = "cm"
    months: int = 0


@dataclass
class Model:
    """One child. Each step is the list that a row was removed from, its place, and the row."""

    name: str
    gestation: str = ""
    ghost: bool = True
    visits: list[Row] = field(default_factory=lambda: [Row()])
    scans: list[Row] = field(default_factory=list)
    undo: list = field(default_factory=list)
    redo: list = field(default_factory=list)


class User:
    """Makes each move in the browser and in the model. No value is typed twice."""

    def __init__(self, page, folder, seed):
        self.page, self.folder, self.random = page, folder, random.Random(seed)
        self.place, self.unit, self.typed, self.dropped = "Child", "cm", 0, 0
        self.other, self.open = Model("First"), Model("Second")
        for child in (self.other, self.open):
            click(page, "New")
            page.get_by_label("Name or id").fill(child.name)
        page.on("dialog", lambda dialog: dialog.accept())

    def on(self, *places):
        if self.place not in places:
            self.place = self.random.choice(places)
            go_to(self.page, self.place)

    def fresh(self):
        self.typed += 1
        return self.typed

    def type_head(self):
        self.on("Child")
        at = self.random.randrange(len(self.open.visits))
        row = self.open.visits[at]
        row.text, row.unit = (
            f"{(43 if self.unit == 'cm' else 17) + self.fresh() / 100:.2f}",
            self.unit,
        )
        self.page.get_by_label(f"Head ({self.unit})").nth(at).fill(row.text)

    def type_gestation(self):
        self.on("Child", "Scan")
        self.open.gestation = "{}+{}".format(*divmod(196 + self.fresh(), 7))
        self.page.get_by_label("Gestation").fill(self.open.gestation)

    def type_when(self):
        if self.open.scans:
            self.on("Child", "Scan")
            at = self.random.randrange(len(self.open.scans))
            self.open.scans[at].text = f"{150 + self.fresh()}d"
            self.page.get_by_label(f"When scan {at + 1} was").fill(self.open.scans[at].text)

    def tick(self):
        self.on("Child")
        self.open.ghost = not self.open.ghost
        self.page.get_by_label("Average head").set_checked(self.open.ghost)

    def add_visit(self):
        self.on("Child")
        click(self.page, "Add a visit")
        self.open.visits.append(Row())
        self.type_head()

    def drop(self):
        if self.dropped < DROPS:
            self.on("Scan")
            self.dropped += 1
            add_scans(self.page, photo(self.folder, months := 3 + self.dropped))
            self.open.scans.append(Row(months=months))
            self.random.choice([self.switch, self.wander, self.type_when])()  # while it runs

    def remove(self):
        kind = "visit" if len(self.open.visits) > 1 and self.random.random() < 0.6 else "scan"
        if rows := getattr(self.open, f"{kind}s"):
            self.on("Child")
            at = self.random.randrange(len(rows))
            click(self.page, f"Remove {kind} {at + 1}")
            self.open.undo.append((rows, at, rows.pop(at)))
            self.open.redo.clear()

    def undo(self):
        if self.open.undo:
            self.on("Child", "Scan")
            click(self.page, "Undo")
            rows, at, row = self.open.undo.pop()
            rows.insert(at, row)
            self.open.redo.append((rows, row))

    def redo(self):
        if self.open.redo:
            self.on("Child", "Scan")
            click(self.page, "Redo")
            rows, row = self.open.redo.pop()
            self.open.undo.append((rows, rows.index(row), row))
            rows.remove(row)

    def switch(self):
        self.on("Child", "Scan")
        self.open, self.other = self.other, self.open
        choose(self.page, "Children in this tab", self.open.name)

    def change_units(self):
        self.on("Child")
        self.unit = "in" if self.unit == "cm" else "cm"
        self.page.get_by_label("in, lb" if self.unit == "in" else "cm, kg").check()

    def wander(self):
        self.on(self.random.choice(PAGES))

    def reload(self):
        """A reload cuts off an upload, as the page then says. It does not cut off a job."""
        self.page.wait_for_function("!calvaria.jobs.where(one => one.state == 'uploading').length")
        self.page.reload()

    def save_close_and_open(self):
        """The other child's jobs go on meanwhile. A case file holds no steps and no view."""
        self.check_file()
        click(self.page, "Close")
        open_file(self.page, self.folder / "case.calvaria", self.open.name)
        self.open.undo, self.open.redo, self.open.ghost = [], [], True

    def shown(self, row):
        return row.text if row.unit == self.unit or not row.text else f"{row.text} {row.unit}"

    def check_page(self):
        page, child = self.page, self.open
        if self.place in ("Child", "Scan"):
            expect(page.locator("#child-name")).to_have_text(child.name)
            assert values(page, "Gestation") == [child.gestation]
            assert values(page, "When scan") == [row.text for row in child.scans]
        if self.place == "Child":
            assert values(page, f"Head ({self.unit})") == list(map(self.shown, child.visits))
            assert page.get_by_label("Average head").is_checked() == child.ghost

    def check_file(self):
        self.on("Child", "Scan")
        expect(self.page.get_by_label("Remove scan")).to_have_count(len(self.open.scans))
        case = read_case(saved(self.page, "Save", self.folder / "case.calvaria"))
        assert (case.label, case.gestation) == (self.open.name, self.open.gestation)
        assert [one.head for one in case.visits] == list(map(self.shown, self.open.visits))
        for found, row in zip(case.scans, self.open.scans, strict=True):
            assert (found.name, found.when) == (f"at-{row.months}.ply", row.text)
            right = kept(row.months).scan.measures[CIRCUMFERENCE]
            assert found.scan.measures[CIRCUMFERENCE] == pytest.approx(right, abs=0.5)


WEIGHTS = {
    **dict.fromkeys([User.type_head, User.switch, User.drop, User.remove, User.undo], 4),
    **dict.fromkeys([User.add_visit, User.type_when, User.redo, User.wander], 3),
    **dict.fromkeys([User.type_gestation, User.change_units, User.reload], 2),
    **dict.fromkeys([User.tick, User.save_close_and_open], 1),
}


@pytest.mark.parametrize("seed", SEEDS)
def test_no_value_is_lost_or_lands_in_the_wrong_record(visit, tmp_path, seed):
    user = User(visit(), tmp_path, seed)
    moves = [
        *WEIGHTS,
        *user.random.choices([*WEIGHTS], [*WEIGHTS.values()], k=MOVES - len(WEIGHTS)),
    ]
    moves += [lambda user, name=name: user.on(name) for name in PAGES]
    user.random.shuffle(moves)
    for move in moves:
        move(user)
        user.check_page()
    for _ in range(2):
        user.check_file()
        user.switch()
