import re

from playwright.sync_api import expect

from .visitors import PHONE

FITS = "document.documentElement.scrollWidth <= 360"


def my_turn(visit, **options):
    ada, bo = visit(**options).log_in("Ada"), visit().log_in("Bo")
    ada.play(bo, "Birthday Cake")
    ada.take_the_turn_from(bo)
    return ada


def last_shot(player):
    expect(player["#banner"]).to_contain_text("Bo is moving")
    return player.scenes[-1].weapon, player.scenes[-1].angle, player.scenes[-1].power


def test_the_keyboard_jumps_walks_aims_charges_and_fires(visit):
    ada = my_turn(visit)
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


def test_the_mouse_aims_towards_the_pointer(visit):
    ada = my_turn(visit)
    ada["#field"].click(position={"x": 700, "y": 200})
    lift = int(ada["#lift"].input_value())
    assert 5 < lift < 30
    expect(ada["#power"]).to_have_value("100")
    ada["#power"].fill("37")
    ada.press("Fire!")
    assert last_shot(ada) == ("rocket", lift, 37)


def test_a_phone_fits_every_control_and_plays_by_touch(visit):
    ada = my_turn(visit, **PHONE)
    assert ada.page.evaluate(FITS)
    for control in ada["#match button:visible, #match input:visible"].all():
        expect(control).to_be_in_viewport(ratio=0.99)
        expect(control).to_have_accessible_name(re.compile(r"\w"))
    ada.button("Melon 2").tap()
    ada["#field"].tap(position={"x": 230, "y": 330})
    lift = int(ada["#lift"].input_value())
    assert lift != 45
    ada.button("Fire!").tap()
    assert last_shot(ada)[:2] == ("cluster", lift % 360)
