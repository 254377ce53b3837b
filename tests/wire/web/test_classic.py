"""/classic for real: a SWF that haxe builds from Talker.hx, in Ruffle, in Chromium."""

import shutil
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from parlour.tests.support import ROOT, need_program
from parlour.tests.wire.browser.visitors import CHROMIUMS
from parlour.tests.wire.cutiebomb.clients import Client

RUFFLE = "0.6.0"


@pytest.fixture(scope="module")
def ruffle():
    """The npm package, fetched once into the checkout's .cache/."""
    folder = ROOT / ".cache" / f"ruffle-{RUFFLE}"
    if not folder.exists():
        npm = need_program("npm")
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            subprocess.run([npm, "pack", "--silent", f"@ruffle-rs/ruffle@{RUFFLE}"], cwd=scratch, check=True)
            shutil.unpack_archive(next(Path(scratch).glob("*.tgz")), scratch, filter="data")
            try:
                Path(scratch, "package").rename(folder)
            except OSError:
                assert folder.exists()  # Another test process was quicker.
    return folder


@pytest.fixture(scope="module")
def swf(tmp_path_factory):
    path = tmp_path_factory.mktemp("swf") / "talker.swf"
    options = ["-main", "Talker", "-swf", path, "-D", "swf-header=600:400:10:ffffff"]
    subprocess.run([need_program("haxe"), *options], cwd=Path(__file__).parent, check=True)
    return path


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need_program(*CHROMIUMS))
        page = browser.new_page(viewport={"width": 600, "height": 450})
        page.set_default_timeout(90_000)
        yield page
        browser.close()


def test_a_flash_game_logs_in_and_chats_with_a_tcp_client(cutiebomb, swf, ruffle, page):
    http_port, port = cutiebomb("--swf", swf, "--ruffle", ruffle, "--swf-server", "game.invalid:4321")
    errors, requests = [], []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", errors.append)
    page.on("request", lambda request: requests.append(request.url))
    with closing(Client(port).log_in("Tom")) as tom:
        with page.expect_websocket():
            page.goto(f"http://127.0.0.1:{http_port}/classic")
        tom.until("addUser", username="Zoë")
        tom.send("chat", chatMessage='<¿"qué" & tal?>')
        tom.until("chat", chatMessage='heard <¿"qué" & tal?>')
    assert page.locator("#notice").is_hidden()
    assert errors == []
    assert all(url.startswith(f"http://127.0.0.1:{http_port}/") for url in requests)


def test_a_game_that_dials_another_address_gets_the_option_to_use(cutiebomb, swf, ruffle, page):
    http_port, _ = cutiebomb("--swf", swf, "--ruffle", ruffle)
    page.goto(f"http://127.0.0.1:{http_port}/classic/")
    page.get_by_text("--swf-server game.invalid:4321").wait_for()
    assert page.locator("#notice").is_visible()
