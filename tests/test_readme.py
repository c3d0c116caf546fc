import re
import shlex

from .conftest import ROOT

BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)


def test_the_readmes_examples_run(command, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "visits.csv").write_text(next(text for kind, text in BLOCKS if kind == "csv"))
    lines = [line for kind, text in BLOCKS if kind == "sh" for line in text.splitlines()]
    commands = [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("calvaria ")
    ]
    assert [command(*words)[0] for words in commands] == [0, 0]
    assert (tmp_path / "scores.xlsx").exists() and (tmp_path / "head.stl").exists()
    exec(next(text for kind, text in BLOCKS if kind == "python"), {})
    assert "-0.74" in capfd.readouterr().out


def test_links_between_the_docs_resolve():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")
        ):
            assert (page.parent / target).exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text("utf-8"))
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
