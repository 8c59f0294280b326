import io

import pandas as pd
from driving import Dashboard, Server

TABLE = "formula,Tc (K)\n" + "".join(
    f"Nb{100 - x - y}Ti{x}Zr{y},{11 - ((x - 10) ** 2 + (y - 20) ** 2) / 700:.2f}\n"
    for x in (5, 30, 45, 60)
    for y in (5, 15, 35)
)


def shows(visitor, text):
    visitor.page.get_by_text(text).first.wait_for()
    visitor.settle()


def type_results(visitor, results):
    boxes = visitor.page.get_by_test_id("stForm").get_by_role("textbox")
    for position, result in enumerate(results):
        boxes.nth(position).fill(result)


def test_two_rounds_with_a_restart_between(browser, tmp_path):
    (tmp_path / "alloys.csv").write_text(TABLE)
    home = {"TC_EXPLORER_HOME": str(tmp_path / "home")}
    with Dashboard(browser, "") as visitor:
        with Server(**home) as server:
            visitor.url = server.url
            visitor.open("data").upload(tmp_path / "alloys.csv")
            shows(visitor.go_to("Next samples"), "chance of beating 10.93 K")
            type_results(visitor.click("Start round 1"), ["11.4", "<10.9", "failed", "10,5"])
            shows(visitor.click("Save"), "at 11.4 K, from round 1")
        with Server(port=server.port, **home):
            assert "Round 1: 1 in progress" in visitor.open("next_samples").page.content()
            shows(visitor, "at 11.4 K, from round 1")
            shows(visitor.click("Save and get the next batch"), "chance of beating 11.4 K")
            type_results(visitor.click("Start round 2"), ["8", "12.1"])
            shows(visitor.click("Save"), "at 12.1 K, from round 2")
            content = visitor.download("Download the sheet")
            sheet = pd.read_csv(io.BytesIO(content))
            assert sheet["round"].tolist() == [0] * 12 + [1] * 5 + [2] * 5 and sheet["formula"].is_unique
            assert sheet["Tc (K)"][12:17].tolist() == ["11.4", "<10.9", "failed", "10.5", "in progress"]
            (tmp_path / "rounds.csv").write_bytes(content.replace(b"in progress", b"13", 1))
            shows(visitor.upload(tmp_path / "rounds.csv"), "at 13 K, from round 1")
