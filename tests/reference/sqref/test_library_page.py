import re
from pathlib import Path

PAGE = Path(__file__).resolve().parents[3] / "docs" / "library.md"


def test_the_examples_run_and_their_assertions_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    assert all("assert " in block for block in blocks)
    exec("\n".join(blocks), {})
