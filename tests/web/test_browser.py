import re

import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import corrigo

VIOLATIONS = "async (options) => (await axe.run(options)).violations"
MARKUP = "<img src=x onerror=alert(1)>"


def shown(page):
    return page.locator(".stage").get_attribute("data-question")


def press(page, key):
    """Presses a key, and waits for another question."""
    before = shown(page)
    page.keyboard.press(key)
    expect(page.locator(".stage")).not_to_have_attribute("data-question", before)
    return before


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def said(app):
    return [(entry.user, entry.action, entry.value) for entry in app.project.feedback()]


def test_entities_are_reviewed_by_keys_and_mouse_with_skip_and_undo(app, visit):
    page = visit(app.invite("ana")["link"])
    assert "token" not in page.url
    expect(page.locator(".compare mark").first).to_be_visible()
    expect(page.locator(".beside")).to_have_count(2)
    press(page, "s")
    skipped = press(page, "Space")
    press(page, "u")
    assert shown(page) == skipped and app.project.summary()["skips"] == 0
    page.get_by_role("button", name="Different").dblclick(delay=200)
    expect(page.get_by_text("Saved: different")).to_be_visible()
    assert said(app) == [("ana", "answer", "same"), ("ana", "answer", "different")]
    page.get_by_role("link", name="Audit").click()
    expect(page.get_by_text("A random check")).to_be_visible()
    expect(page.locator(".beside")).to_have_count(0)


def test_an_answer_that_did_not_arrive_is_said_so_and_can_be_given_again(app, visit):
    page = visit(app.served.link)
    page.route("**/answer", lambda route: route.abort(), times=1)
    before = shown(page)
    page.keyboard.press("s")
    expect(page.get_by_text("cannot be reached")).to_be_visible()
    assert press(page, "s") == before and said(app) == [(None, "answer", "same")]


def test_claims_are_reviewed_and_corrected_from_the_list(serve, visit):
    app = serve("claims")
    page = visit(app.served.link)
    second = page.locator(".option strong").nth(1).inner_text()
    press(page, "2")
    assert said(app) == [(None, "answer", second)]
    press(page, "u")
    page.get_by_role("link", name="Browse").click()
    page.get_by_role("link", name="capital of Australia").click()
    expect(page.get_by_text("I think it might be <b>Sydney</b>").first).to_be_visible()
    page.get_by_label("Another value").fill("Melbourne us")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Adopted")).to_be_visible()
    assert said(app) == [(None, "answer", "Melbourne us")]


def test_tags_are_reviewed_by_label_and_by_span(serve, visit):
    app = serve("tags")
    page = visit(app.served.link)
    press(page, "0")
    assert said(app) == [(None, "answer", "O")]
    press(page, "u")
    words = page.locator(".sentence .word")
    text = words.all_inner_texts()
    words.first.drag_to(words.nth(len(text) - 2))
    expect(page.locator(".selected")).to_have_count(len(text) - 1)
    page.keyboard.press("ArrowRight")
    click(page, "LOC")
    expect(page.get_by_text("Saved")).to_be_visible()
    assert app.project.search(" ".join(text[:2])).rows[0]["labels"] == ["B-LOC"] + ["I-LOC"] * (len(text) - 1)
    press(page, "u")
    assert said(app) == []


def test_a_graph_is_reviewed_to_its_end(serve, visit):
    app = serve("graph")
    page = visit(app.served.link)
    for _ in range(3):
        press(page, "2")
    expect(page.get_by_role("heading")).to_have_text("No open questions")
    assert said(app) == [(None, "answer", 1)] * 3


def test_a_group_is_split_off_merged_back_and_corrected(app, visit):
    found = app.project.entity(app.project.search().rows[0]["id"])
    ids = [record["id"] for record in found["records"]]
    page = visit(app.served.link)
    page.get_by_role("link", name="Browse").click()
    page.get_by_role("searchbox").fill(found["name"])
    page.get_by_role("link", name=found["name"]).first.click()
    for record in ids[:2]:
        page.get_by_label(f"Select {record}", exact=True).check()
    click(page, "Split off")
    expect(page.locator(".outcome")).to_contain_text("Adopted")
    assert not set(ids[:2]) & set(app.project.entity_of(ids[2])) and len(said(app)) == 1
    click(page, "Merge with")
    expect(page.locator("dialog li").first).to_contain_text(found["name"].split()[0])
    page.get_by_role("searchbox").fill(app.project.entity_id(ids[0]))
    expect(page.locator("dialog li")).to_have_count(1)
    page.locator("dialog li").get_by_role("button", name="Merge").click()
    expect(page.locator(".outcome")).to_contain_text("Link")
    assert ids[0] in app.project.entity_of(ids[2])
    click(page, "Edit city")
    page.get_by_role("textbox").fill("Lima")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Golden record")).to_contain_text("Lima")


def test_a_table_is_uploaded_checked_and_resolved(serve, visit, contacts_csv):
    app = serve(None)
    page = visit(app.served.link)
    page.locator("input[type=file]").set_input_files(contacts_csv)
    expect(page.get_by_label("Role of born")).to_have_value("date")
    page.get_by_label("Role of city").select_option("ignore")
    click(page, "Resolve")
    expect(page.get_by_role("heading", name="Dashboard")).to_be_visible()
    assert app.project.settings.roles["city"] == "ignore"
    click(page, "Export")
    with page.expect_download() as download:
        click(page, "Download")
    assert pl.read_csv(download.value.path()).height == pl.read_csv(contacts_csv).height


def test_two_invited_reviewers_work_at_once_and_the_owner_undoes_one(app, visit):
    owner, pages = visit(app.served.link), {}
    owner.get_by_role("link", name="Team").click()
    for name in ("ana", "bo"):
        owner.get_by_label("Name").fill(name)
        click(owner, "Create link")
        pages[name] = visit(owner.get_by_label(f"Link for {name}").input_value())
    for _ in range(3):
        assert shown(pages["ana"]) != shown(pages["bo"])
        for page in pages.values():
            press(page, "d")
    owner.get_by_role("row", name="ana").get_by_role("button", name="Revoke").click()
    owner.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(owner.get_by_role("row", name="ana")).to_have_count(0)
    pages["ana"].reload()
    expect(pages["ana"].get_by_role("heading")).to_have_text("Open your link to continue")
    owner.get_by_role("link", name="Dashboard").click()
    owner.get_by_role("row", name="ana").get_by_role("button", name="Undo all").click()
    click(owner, "Undo everything")
    expect(owner.get_by_role("dialog")).to_have_count(0)
    assert said(app) == [("bo", "answer", "different")] * 3


def test_markup_in_records_columns_and_names_stays_text(serve, visit, tmp_path):
    table = pl.DataFrame({"id": [f"{MARKUP}/{n}" for n in range(3)], MARKUP: [f"{MARKUP} Ada {n}" for n in "AAB"]})
    with corrigo.resolve(table, project=tmp_path / "entities.corrigo") as project:
        project.link(table["id"], user=MARKUP)
    app = serve()
    app.invite(MARKUP)
    page = visit(app.served.link)
    for name in ("Review", "Dashboard", "Team", "Activity", "Browse", re.compile("Ada")):
        with page.expect_response("**/api/**"):
            page.get_by_role("link", name=name).first.click()
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("main img")).to_have_count(0)


@pytest.mark.parametrize(
    ("kind", "pages"),
    [
        ("entities", ["browse?text=Kim", "review", "entity?record=r1", "dashboard", "activity", "team", "upload"]),
        ("claims", ["browse", "review"]),
        ("tags", ["browse", "review"]),
    ],
)
def test_pages_have_no_serious_accessibility_fault_and_fit_a_phone(serve, visit, kind, pages):
    app = serve(kind)
    for question in app.project.ask(2):
        app.project.answer(question.id, question.options[0], user="ana")
    page = visit(app.served.link)
    page.evaluate(Axe().axe_script)
    for name in pages:
        page.goto(f"{app.served.url}/#/{name}")
        expect(page).to_have_title(re.compile(f"^{name.partition('?')[0]}", re.IGNORECASE))
        for scheme, width, options in (("light", 1280, {}), ("dark", 375, {"runOnly": ["color-contrast"]})):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 700})
            found = page.evaluate(VIOLATIONS, {"resultTypes": ["violations"]} | options)
            assert [each for each in found if each["impact"] in ("serious", "critical")] == [], name
            assert page.evaluate("document.documentElement.scrollWidth") <= width, name


def test_the_owner_looks_at_a_contested_edit_and_settles_it(app, visit):
    first, second = (app.project.entity(row["id"])["records"][0]["id"] for row in app.project.search().rows[:2])
    app.project.link([first, second], user="ana")
    page = visit(app.served.link)
    page.get_by_role("link", name="Dashboard").click()
    click(page, "Look")
    expect(page.get_by_role("dialog").locator("code")).to_have_text([first, second])
    page.get_by_role("dialog").get_by_role("button", name="Right").click()
    expect(page.get_by_text("Nothing to settle")).to_be_visible()
    assert second in app.project.entity_of(first)


def test_differences_ignore_case_and_word_order_but_not_signs_or_the_order_of_numbers(serve, visit):
    marks = """async ([text, other]) => {
      const { agree, marked } = await import("./static/questions/differences.js");
      return [agree(text, other), marked(text, other).flat().flatMap((node) => node.textContent ?? [])];
    }"""
    cases = {
        ("Moss, ADA", "Ada Moss"): [True, []],
        ("(541) 555-0145", "541-555-0145"): [True, []],
        ("Ada Nakamura", "Ada Nakamora"): [False, ["u"]],
        ("2001-02-03", "2001-03-02"): [False, ["02", "03"]],
        ("-5", "5"): [False, ["-5"]],
        ("C#", "C++"): [False, ["#"]],
    }
    page = visit(serve(None).served.link)
    assert {texts: page.evaluate(marks, list(texts)) for texts in cases} == cases
