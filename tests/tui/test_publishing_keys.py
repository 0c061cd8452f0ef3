async def test_an_export_asks_before_it_replaces_a_file(using, studied, tmp_path):
    file = tmp_path / "E-21-curves.csv"
    file.write_text("mine")
    async with using() as user:
        await user.press("enter", "E")
        await user.paste("curves.csv")
        assert "That file exists" in await user.press("enter", "enter")
        await user.press("enter")
        assert file.read_text() == "mine"
        await user.press("E")
        await user.paste("curves.csv")
        await user.press("enter", "enter", "down", "enter")
        assert "Wrote E-21-curves.csv" in user.prose
    assert "E-21,accuracy,random_forest" in file.read_text() and "E-84" not in file.read_text()


async def test_a_report_that_cannot_be_written_says_why(using, studied):
    async with using() as user:
        assert "exploratory.html" in await user.press("4", "R")
        await user.press("end", "x", "enter")
        assert "A report is HTML" in user.prose
