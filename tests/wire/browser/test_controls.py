from playwright.sync_api import expect

from .visitors import PHONE

# The controls that are cut off by the screen, or by anything else, or have no name.
UNUSABLE = """controls => controls.filter((control) => {
    const { left, right, top, bottom, width, height } = control.getBoundingClientRect();
    const [x, y] = [left + width / 2, top + height / 2];
    const edges = [[left + 3, y], [right - 3, y], [x, top + 1], [x, bottom - 1]];
    const name = control.ariaLabel || control.textContent || control.labels[0]?.textContent;
    return !name || width < 30 || edges.some((at) => !control.contains(document.elementFromPoint(...at)));
}).map((control) => control.id || control.textContent)"""


def my_turn(visit, bo, **options):
    ada = visit(**options).log_in("Ada")
    ada.play(bo, "Birthday Cake")
    ada.take_the_turn_from(bo)
    return ada


def last_shot(player):
    expect(player["#banner"]).to_contain_text("Bo is moving")
    return player.scenes[-1].weapon, player.scenes[-1].angle, player.scenes[-1].power


def test_the_keyboard_jumps_walks_aims_charges_and_fires(visit, bo):
    ada = my_turn(visit, bo)
    keys = ada.page.keyboard
    keys.press("j")
    expect(ada["#stamina"]).to_have_attribute("value", "96")
    keys.down("ArrowLeft")
    expect(ada["#stamina"]).to_have_attribute("value", "0")
    keys.up("ArrowLeft")
    for key in "2", "Shift+ArrowUp", "ArrowDown":
        keys.press(key)
    keys.down("Space")
    expect(ada["#power"]).to_have_value("100")
    keys.up("Space")
    assert last_shot(ada) == ("grenade", 180 - 49, 100)
    assert [scene.kind for scene in ada.scenes[-10:]] == ["jump", *["walk"] * 8, "fire"]


def test_the_mouse_aims_towards_the_pointer_and_leaves_the_space_bar_to_fire(visit, bo):
    ada = my_turn(visit, bo)
    ada["#field"].click(position={"x": 700, "y": 200})
    lift = int(ada["#lift"].input_value())
    assert 5 < lift < 30
    expect(ada["#power"]).to_have_value("100")
    ada["#match .help"].click()
    ada.press("Close")
    ada.page.keyboard.press("Space")
    assert last_shot(ada)[:2] == ("rocket", lift)


def test_a_phone_fits_every_control_and_plays_by_touch(visit, bo):
    ada = my_turn(visit, bo, **PHONE)
    for width, height in (844, 390), (700, 340), (568, 280), (320, 568), PHONE["viewport"].values():
        ada.page.set_viewport_size({"width": width, "height": height})
        ada.page.wait_for_function("width => field.width == width", arg=width)
        assert ada["#match :is(button, input):visible"].evaluate_all(UNUSABLE) == [], (width, height)
    ada.button("Melon 2").tap()
    ada["#field"].tap(position={"x": 230, "y": 330})
    lift = int(ada["#lift"].input_value())
    assert lift != 45
    ada["#fire"].tap()
    weapon, angle, _ = last_shot(ada)
    assert (weapon, angle) == ("cluster", lift % 360)
