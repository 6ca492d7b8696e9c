"""The Keywords page and the History page."""

from playwright.sync_api import expect


def names(page):
    return page.locator("#terms strong")


def act(page, keyword, action):
    page.get_by_role("button", name=f"Edit {keyword}", exact=True).click()
    page.locator("#term-menu").get_by_role("button", name=action).click()


def answer(page, text):
    page.locator("#prompt input").fill(text)
    page.keyboard.press("Enter")


def test_a_vocabulary_is_imported_fitted_edited_and_exported(page, library, tmp_path):
    (tmp_path / "list.txt").write_text("Colours\n\tred\n\t\t{scarlet}\n\twhite\n")
    page.goto("keywords?order=name")
    expect(names(page)).to_have_count(7)
    page.set_input_files("#vocabulary", tmp_path / "list.txt")
    page.get_by_label("white → Colours|white").uncheck()
    page.locator("#namesakes .primary").click()
    expect(page.locator("[data-path='|Colours'] > .count")).to_have_text("30")
    act(page, "yellow", "Move under")
    answer(page, "colours")
    expect(page.locator("[data-path='|Colours'] > .count")).to_have_text("60")
    act(page, "red", "Synonyms")
    page.locator("#synonyms textarea").fill("scarlet\nruby\n")
    page.locator("#synonyms .primary").click()
    expect(page.locator("[data-path='|Colours|red'] small")).to_have_text("scarlet, ruby")
    page.fill("#containing", "scralet")
    expect(names(page)).to_have_text(["Colours", "red"])
    page.click("#open-menu")
    with page.expect_download() as download:
        page.click("#export-vocabulary")
    assert (
        download.value.path()
        .read_text()
        .startswith("Colours\n\tred\n\t\t{scarlet}\n\t\t{ruby}\n\twhite\n\tyellow\n")
    )


def test_a_rename_asks_before_it_merges_and_the_page_follows_changes_made_elsewhere(page, library, errors):
    library.keywords.rename("soil", "Straße")
    page.goto("keywords")
    act(page, "grass", "Rename")
    answer(page, "STRASSE")
    expect(page.locator("#confirm")).to_contain_text("There is a keyword “Straße” already")
    assert len(library.keywords.tree()) == 7
    page.locator("#confirm .primary").click()
    expect(names(page)).to_have_count(6)
    library.keywords.delete("red")
    expect(names(page)).to_have_count(5)
    page.reload()
    page.click("#undo-latest")
    expect(names(page).filter(has_text="grass")).to_have_count(1)
    assert "red" not in names(page).all_text_contents()
    assert "409" in errors.pop()[0]


def test_history_undoes_and_redoes_any_change_or_says_why_not(page, library, having, errors):
    library.keywords.add("oops", sorted(having("red"))[:3])
    library.keywords.remove("oops", sorted(having("red"))[:1])
    library.keywords.rename("grass", "lawn")
    library.keywords.create("grass")
    page.goto("history")
    page.get_by_role("button", name="Undo: Added “oops” to 3 pictures").click()
    expect(page.locator("#changes")).to_contain_text("1 had been changed since")
    assert having("oops") == set()
    page.get_by_role("button", name="Redo: Added “oops”").click()
    expect(page.locator(".undone")).to_have_count(0)
    assert len(having("oops")) == 2
    page.get_by_role("button", name="Undo: Renamed “grass”").click()
    expect(page.locator("#changes .error")).to_contain_text("there is another keyword “grass” by now")
    assert "409" in errors.pop()[0]
