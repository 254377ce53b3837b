"""Tic-tac-toe, at three levels."""

from ..module import Game
from .rules import TicTacToe
from .words import TicTacToeWording

GAME = Game("tic-tac-toe", TicTacToe(), TicTacToeWording())
