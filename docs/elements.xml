<?xml version="1.0" encoding="UTF-8"?>
<!-- One example of each element of the Cutie Bomb protocol. protocol.md explains them. -->
<elements>
  <from-client>
    <policy-file-request />
    <connect username="Ann" avatar="1|GB" userid="" />
    <user username="Ann" avatar="1|GB" userid="" />
    <chat chatMessage="Anyone for a game?" />
    <sound chatMessage="boing" />
    <invite targetUserId="1002" userid="" username="Ann" avatar="1|GB" gameTypeId="1" message="Play?" />
    <cancel targetUserId="1002" userid="" username="Ann" gameTypeId="1" message="" />
    <accept targetUserId="1001" userid="" username="Bob" avatar="7" gameTypeId="1" message="" />
    <decline targetUserId="1001" targetUserName="Ann" userid="" username="Bob" gameTypeId="1" message="Later" />
    <selection terrainChoice="2" />
    <recording playerNum="1">
      <action x="120" y="88" r="45" splash="0" force="70" xforce="49" yforce="-49" fire="1" weapon="1" crc="5310" energy1="100" energy2="100" energy3="100" />
    </recording>
    <s />
    <badcrccheck />
    <bad errorcode="1" userid="" />
    <surrender name="Ann" />
    <exitToLobby userid="" />
  </from-client>
  <from-server>
    <cross-domain-policy>
      <allow-access-from domain="*" to-ports="8080" />
    </cross-domain-policy>
    <loggedOn username="Ann" userid="1001" />
    <addUser username="Ann" avatar="1|GB" userid="1001" />
    <disconnectUser userId="1001" userid="1001" />
    <chat chatMessage="Anyone for a game?" userid="1001" username="Ann" />
    <sound chatMessage="boing" userid="1001" username="Ann" />
    <invite targetUserId="1002" userid="1001" username="Ann" avatar="1|GB" gameTypeId="1" message="Play?" />
    <cancel targetUserId="1002" userid="1001" username="Ann" gameTypeId="1" message="" />
    <accept targetUserId="1001" userid="1002" username="Bob" avatar="7" gameTypeId="1" message="" />
    <decline targetUserId="1001" targetUserName="Ann" userid="1002" username="Bob" gameTypeId="1" message="Later" />
    <addedToService username="Ann" userid="1001" />
    <selection terrainChoice="2" />
    <surrender name="Ann" />
    <bad errorcode="out_of_turn" userid="1001" message="it is your opponent's turn" />
  </from-server>
</elements>
