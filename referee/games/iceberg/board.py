"""The tiles and the coins on them. Nothing here knows whose turn it is, or checks that a change is legal."""

from typing import Final, final

from mypy_extensions import i64

from referee.games.bitboards import bits
from referee.games.iceberg.geometry import ALL_SQUARES, ALL_TILES, COVER, QUARTERS, RAYS, TILE_OF, TILE_SLOTS, WHOLE
from referee.games.iceberg.spaces import Spaces

COINS: Final = 6
VALUES: Final = 6
FACES: Final = [f"{suit}{value}" for suit in "acms" for value in range(VALUES)]
"""A face is an index into this list, so its value is `face % VALUES`."""
ALL_FACES: Final = (1 << len(FACES)) - 1


_NO_FACES: Final = [0] * TILE_SLOTS
_NONE_SHOWING: Final = [0] * VALUES


@final
class Board:
    """Sets of tiles and faces are bitboards. `faces` and `showing` are replaced, never changed: boards share them."""

    def __init__(self, coins: list[Spaces]) -> None:
        self.tiles: i64 = ALL_TILES
        self.face_down: i64 = ALL_TILES
        self.faces = _NO_FACES
        """By tile, the face that it was given. It may have sunk since."""
        self.showing = _NONE_SHOWING
        """By value, the tiles that were given it."""
        self.unseen: i64 = ALL_FACES
        self.vacant = ALL_SQUARES
        """The spaces that exist and hold no coin."""
        self.coins: Final = coins
        """The spaces that hold each seat's coins, seat 1 first."""

    def copy(self) -> "Board":
        twin = Board(self.coins.copy())
        twin.tiles = self.tiles
        twin.face_down = self.face_down
        twin.faces = self.faces
        twin.showing = self.showing
        twin.unseen = self.unseen
        twin.vacant = self.vacant
        return twin

    def face_up(self) -> i64:
        return self.tiles ^ self.face_down

    def is_face_up(self, tile: i64) -> bool:
        return (self.tiles ^ self.face_down) >> tile & 1 != 0

    def tiles_showing(self, value: i64) -> i64:
        return self.tiles & self.showing[value]

    def is_water(self, square: i64) -> bool:
        return not self.tiles >> TILE_OF[square] & 1

    def space_at(self, square: i64) -> i64:
        """The space that a square of ice is, or is part of."""
        tile: i64 = TILE_OF[square]
        if self.is_face_up(tile):
            return WHOLE[tile]
        return square

    def owner(self, space: i64) -> i64:
        """The seat whose coin is on `space`, or 0."""
        for index, coins in enumerate(self.coins):
            if space in coins:
                return index + 1
        return 0

    def put(self, seat: i64, space: i64) -> None:
        self.coins[seat - 1] = self.coins[seat - 1].toggled(space)
        self.vacant = self.vacant.toggled(space)

    def lift(self, space: i64) -> i64:
        """Take the coin off `space`. Returns its seat, or 0 if there was none."""
        seat = self.owner(space)
        if seat:
            self.coins[seat - 1] = self.coins[seat - 1].toggled(space)
            self.vacant = self.vacant.toggled(space)
        return seat

    def step(self, seat: i64, origin: i64, target: i64) -> None:
        self.coins[seat - 1] = self.coins[seat - 1].toggled(origin).toggled(target)
        self.vacant = self.vacant.toggled(origin).toggled(target)

    def line(self, square: int, pattern: str) -> list[int]:
        """The spaces that a bump from `square` meets before the first water, a face-up tile once."""
        spaces: list[int] = []
        for ahead in RAYS[pattern][square]:
            if self.is_water(ahead):
                break
            space: int = self.space_at(ahead)
            if not spaces or space != spaces[-1]:
                spaces.append(space)
        return spaces

    def bump(self, tile: i64, pattern: str) -> None:
        """Bump every coin off a face-down tile. The four lines never meet, so their order does not matter."""
        for square in QUARTERS[tile]:
            if square in self.vacant:
                continue
            moving = self.lift(square)
            for space in self.line(square, pattern):
                displaced = self.lift(space)
                self.put(moving, space)
                moving = displaced
                if not moving:
                    break
            # A coin that is still moving has reached water, and is lost.

    def turn_up(self, tile: i64, face: i64) -> None:
        """Give a face to a face-down tile that holds no coin."""
        self.face_down ^= 1 << tile
        self.faces, self.showing = self.faces.copy(), self.showing.copy()
        self.faces[tile] = face
        self.showing[face % VALUES] |= 1 << tile
        self.unseen ^= 1 << face
        self.vacant = self.vacant.without(COVER[tile]).toggled(WHOLE[tile])

    def sink(self, tile: i64) -> None:
        """Remove a tile with its coins. If it is face down, its face stays unseen."""
        self.tiles ^= 1 << tile
        self.face_down &= self.tiles
        self.vacant = self.vacant.without(COVER[tile])
        for index, coins in enumerate(self.coins):
            self.coins[index] = coins.without(COVER[tile])

    def keep_only(self, group: int) -> None:
        for tile in bits(self.tiles ^ group):
            self.sink(tile)

    def is_settled(self) -> bool:
        """Whether no tile is left, or just one that holds coins of exactly one seat."""
        tiles = self.tiles
        if tiles & (tiles - 1):
            return False
        return not tiles or len([coins for coins in self.coins if coins]) == 1
