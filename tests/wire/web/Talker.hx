import flash.events.DataEvent;
import flash.events.Event;
import flash.net.XMLSocket;

/** Stands in for the original game: logs in over XMLSocket, and repeats in the lobby what others say. */
class Talker {
	static var socket = new XMLSocket();
	static var screen = new flash.text.TextField();

	static function main() {
		screen.width = 600;
		screen.height = 400;
		flash.Lib.current.addChild(screen);
		socket.addEventListener(Event.CONNECT, _ -> socket.send('<connect username="Zoë" avatar="7" userid="" />'));
		socket.addEventListener(DataEvent.DATA, (event:DataEvent) -> hear(event.data));
		socket.connect("game.invalid", 4321);
	}

	static function hear(frame:String) {
		screen.appendText(frame + "\n");
		var element = Xml.parse(frame).firstElement();
		if (element.nodeName == "chat" && element.get("chatMessage").indexOf("heard") == -1) {
			var answer = Xml.createElement("chat");
			answer.set("chatMessage", "heard " + element.get("chatMessage"));
			socket.send(answer.toString());
		}
	}
}
