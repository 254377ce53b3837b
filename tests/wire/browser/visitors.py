"""A person at a browser, who acts through its controls. The test also overhears the server."""

from xml.etree import ElementTree

import msgspec
from msgspec.structs import replace
from playwright.sync_api import expect

from parlour.games.cutie.computer import think
from parlour.games.cutie.referee import Playing
from parlour.games.cutie.scenes import Board, Scene

PATIENCE_MS = 40_000
DESKTOP = {"viewport": {"width": 1000, "height": 640}, "reduced_motion": "reduce", "locale": "en"}
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


class Visitor:
    def __init__(self, context, url):
        self.page = page = context.new_page()
        self.name = None
        self.errors, self.requests = [], []
        self.board, self.scenes = None, []
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("websocket", lambda socket: socket.on("framereceived", self._overhear))
        page.goto(url)

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def log_in(self, name, team="Kittens"):
        self.name = name
        self.page.get_by_label("Your name").fill(name)
        self.page.get_by_label(team).check()
        self.press("Let’s play!")
        expect(self["#lobby"]).to_be_visible()
        return self

    def say(self, text):
        self.page.get_by_label("Message").fill(text)
        self.page.keyboard.press("Enter")

    def play(self, opponent, terrain="Buttercup Hill"):
        """Start a match, as the odds, against a visitor or the computer of this name."""
        person = isinstance(opponent, Visitor)
        self.press(f"Challenge {opponent.name if person else opponent}")
        if person:
            opponent.press("Accept")
        self.press(terrain)
        for player in (self, opponent) if person else (self,):
            expect(player["#field"]).to_be_visible()

    def take_the_turn_from(self, opponent):
        """Who starts is drawn by lot, so have the opponent pass if it fell to them."""
        if self.board.status.turn.side == 1:
            opponent.press("Pass")
        expect(self.button("Fire!")).to_be_enabled()

    def next_turn(self):
        """Wait until it is our turn, and say so, or until the match is over."""
        self["#fire:enabled, #result:visible"].wait_for()
        return self["#result"].is_hidden()

    def shoot_well(self):
        """Take the shot that the hard computer would take from this spot."""
        status = replace(self.board.status, turn=replace(self.board.status.turn, stamina=0))
        *_, shot = think(Playing(self.board.terrain.id, 0, False, 45, status, self.board.craters), "hard")
        self["#weapons button"].nth(["rocket", "grenade", "cluster", "glove"].index(shot.weapon)).click()
        # The odds start on the left, facing their opponents.
        self["#lift"].fill(str(min(shot.angle, 90) if shot.angle < 270 else shot.angle - 360))
        self["#power"].fill(str(shot.power))
        self.press("Fire!")

    def surrender(self):
        self.press("Surrender")
        self.press("Give up")

    def health(self):
        """What the six health bars show, by number."""
        bars = self["#hud progress"].evaluate_all("bars => bars.map(bar => bar.value)")
        return [bars[i] for i in (0, 3, 1, 4, 2, 5)]

    def _overhear(self, payload):
        for frame in filter(None, payload.split(b"\0")):
            element = ElementTree.fromstring(frame)
            if element.tag == "board":
                self.board = msgspec.json.decode(element.get("data"), type=Board)
            elif element.tag == "scene":
                scene = msgspec.json.decode(element.get("data"), type=Scene)
                dug = tuple((mark.x, mark.y, mark.size) for mark in scene.marks if mark.what == "blast")
                status = scene.status or self.board.status
                self.board = replace(self.board, status=status, craters=self.board.craters + dug)
                self.scenes.append(scene)
