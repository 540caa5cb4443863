import pytest
from playwright.sync_api import expect

from experiments.domain.design.starter import default_classes
from experiments.models import Action, ImageClass, Session, Trial
from tests.browser.player import SLIP_MS
from tests.factories import make_collection, make_study, play

PHONE = {"size": (360, 640), "has_touch": True, "is_mobile": True}


def twenty_classes(**design):
    return make_study(collection=make_collection(2, default_classes()), **design)


def test_a_whole_study_by_keyboard_on_accessible_pages(open_tab):
    texts = {"consent_text": "May we?", "debrief_text": "Why.", "questions": [{"text": "Glasses?", "options": ["yes"]}]}
    study = make_study(trials_per_person=1, practice_trials=1, exit_completed="C0DE", **texts)
    player = open_tab(study)
    page = player.page
    for name in ("I agree to take part", "Start"):
        button = page.get_by_role("button", name=name)
        button.wait_for()
        player.check_accessibility()
        button.press("Enter")
    for _ in range(2):
        player.wait()
        player.enhance()
        player.check_accessibility()
        player.answer(Trial.objects.latest("position").cell.label[:2])
        expect(page.locator("#verdict")).to_contain_text("Right")
        player.check_accessibility()
        player.carry_on()
    page.get_by_label("yes").press("Space")
    player.check_accessibility()
    page.get_by_role("button", name="Finish").press("Enter")
    expect(page.locator("#code")).to_have_text("C0DE")
    player.check_accessibility()
    page.locator(".withdrawal a").press("Enter")
    page.get_by_role("button", name="Withdraw").wait_for()
    player.check_accessibility()


@pytest.mark.parametrize(
    ("kind", "size"),
    [("ladder", (360, 640)), ("steered", (360, 560)), ("steered", (740, 280)), ("steered", (1366, 650))],
)
def test_the_image_and_every_class_are_in_view(open_tab, kind, size):
    page = open_tab(twenty_classes(kind=kind, may_shrink=True), size=size).start().page
    parts = page.locator("#stage, .answers label, #game button:visible").all()
    assert len(parts) > 22
    for part in parts:
        expect(part).to_be_in_viewport(ratio=0.99)
    assert page.locator(".moves button").evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")
    assert min(button.bounding_box()["width"] for button in page.locator("[data-move]:visible").all()) >= 24


@pytest.mark.parametrize("size", [(360, 640), (740, 280)])
def test_long_names_and_hints_are_never_cut_off(open_tab, size):
    collection = make_collection(2)
    for position in range(3, 20):
        name, hint = f"English springer spaniel {position}", "not the Welsh one, nor any cocker spaniel"
        collection.class_set.classes.create(name=name, hint=hint * (position % 2), position=position)
    page = open_tab(make_study(collection=collection, may_shrink=True), size=size).start().page
    assert page.locator(".classes label > :not(input)").evaluate_all("""all => all.every(text => {
        const [inner, outer] = [text, text.parentElement].map(element => element.getBoundingClientRect());
        return inner.top >= outer.top && inner.bottom <= outer.bottom && text.scrollWidth <= text.clientWidth;
    })""")


@pytest.mark.parametrize("count", [24, 100])
def test_a_phone_shows_24_classes_and_scrolls_a_longer_list_to_the_answer(open_tab, count):
    collection = make_collection(2)
    ImageClass.objects.bulk_create(
        ImageClass(class_set=collection.class_set, name=f"kind {number}", position=number) for number in range(3, count)
    )
    player = open_tab(make_study(collection=collection, may_shrink=True), **PHONE).start()
    expect(player.page.locator(".classes label").nth(23)).to_be_in_viewport(ratio=0.99)
    player.answer(f"kind {count - 1}")
    expect(player.page.locator(".truth")).to_be_in_viewport(ratio=0.99)


def test_a_hundred_classes_fit_a_desktop_and_can_be_typed(open_tab):
    collection = make_collection(2)
    ImageClass.objects.bulk_create(
        ImageClass(class_set=collection.class_set, name=f"kind {number}", position=number) for number in range(3, 100)
    )
    player = open_tab(make_study(collection=collection)).start()
    expect(player.page.locator(".classes label").last).to_be_in_viewport(ratio=0.99)
    player.answer("kind42")
    assert Trial.objects.get().answer == "kind 42"


def test_typing_a_name_spends_no_step_and_a_stray_letter_picks_nothing_else(open_tab):
    collection = make_collection(2)
    for position, name in enumerate(("sea lion", "sea snake", "seal"), 3):
        collection.class_set.classes.create(name=name, position=position)
    open_tab(make_study(collection=collection)).start().answer("sea snaket")
    assert Action.objects.values_list("kind", "choice").get() == ("guess", "sea snake")


def test_a_change_of_mind_picks_the_second_name(open_tab):
    page = open_tab(twenty_classes()).start().page
    for first, then, picked in [("dog", "wolf", "wolf"), ("li", "tig", "tiger"), ("cat", "s", "cat")]:
        page.keyboard.press("Backspace")
        page.keyboard.type(first)
        page.wait_for_timeout(400)
        page.keyboard.type(then)
        expect(page.locator("#confirm")).to_contain_text(picked)


def test_space_presses_the_button_that_was_tabbed_to(open_tab):
    player = open_tab(make_study()).start()
    for key in ("w", "Tab", "Space"):
        player.page.keyboard.press(key)
    player.wait("feedback")
    assert Action.objects.values_list("kind", "choice").get() == ("guess", "wolf")


def test_a_guess_takes_two_deliberate_taps(open_tab):
    player = open_tab(twenty_classes(may_shrink=True), **PHONE).start()
    page = player.page
    page.get_by_role("button", name="Enhance").tap()
    player.wait()
    for name in ("lion", "lion", "tiger"):
        page.get_by_label(name).tap()
    page.wait_for_timeout(SLIP_MS)
    assert Trial.objects.get().outcome == ""
    page.locator("#confirm").tap()
    player.wait("feedback")
    assert Trial.objects.values_list("answer", "step", "display_size").get() == ("tiger", 1, 274)


def test_steering_by_keyboard(open_tab):
    player = open_tab(make_study(kind="steered", reductions=["combined"], ladder_steps=20)).start()
    for key in (".", "ArrowLeft", "Space", ","):
        player.page.keyboard.press(key)
        player.wait()
    player.check_accessibility()
    assert [action.choice for action in Action.objects.order_by("step")] == ["sharpness", "left", "left", "colour"]


def test_time_runs_out(open_tab):
    player = open_tab(make_study(time_limit=1))
    player.page.get_by_role("button", name="Start").click()
    player.wait("feedback")
    assert Trial.objects.get().outcome == "timed_out"


def test_a_small_screen_is_turned_away_before_consent(open_tab):
    player = open_tab(make_study(consent_text="May we?", exit_screened_out="SMALL"), **PHONE)
    expect(player.page.get_by_text("May we?")).to_be_hidden()
    player.check_accessibility()
    player.page.get_by_role("button", name="no larger screen").tap()
    expect(player.page.locator("#code")).to_have_text("SMALL")
    assert Session.objects.get().status == "screened_out"


def test_a_cross_test_shows_one_image_a_trial_and_ends(open_tab):
    source = make_study()
    play(source)
    design = {"kind": "cross_test", "source": source, "origins": ["original", "people"], "trials_per_person": 2}
    study = make_study(collection=source.collection, **design)
    player = open_tab(study)
    player.page.get_by_label("No", exact=True).check()
    player.start()
    for _ in range(2):
        player.wait()
        expect(player.page.get_by_role("button", name="Enhance")).to_have_count(0)
        player.enhance()
        player.answer(Trial.objects.filter(session__study=study).latest("position").cell.label)
        player.carry_on()
    expect(player.page.get_by_role("heading", name="Thank you")).to_be_visible()
    assert list(Trial.objects.filter(session__study=study).values_list("outcome", "step")) == [("right", 0)] * 2
