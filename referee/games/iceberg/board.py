"""The tiles and the coins on them. Nothing here knows whose turn it is, or checks that a change is legal."""

from typing import Final

from referee.games.bitboards import bits
from referee.games.iceberg.geometry import ALL_SQUARES, ALL_TILES, BIT, COVER, QUARTERS, RAYS, TILE_OF, WHOLE

COINS: Final = 6
VALUES: Final = 6
FACES: Final = [f"{suit}{value}" for suit in "acms" for value in range(VALUES)]
"""A face is an index into this list, so its value is `face % VALUES`."""
ALL_FACES: Final = (1 << len(FACES)) - 1


class Board:
    """Sets of tiles, spaces and faces are bitboards."""

    def __init__(self, players: int) -> None:
        self.tiles = ALL_TILES
        self.face_down = ALL_TILES
        self.faces: dict[int, int] = {}
        """The face of each face-up tile."""
        self.showing = [0] * VALUES
        """The face-up tiles of each value."""
        self.unseen = ALL_FACES
        self.vacant = ALL_SQUARES
        """The spaces that exist and hold no coin."""
        self.coins = [0] * players
        """The spaces that hold each seat's coins, seat 1 first."""

    def copy(self) -> "Board":
        twin = Board(0)
        twin.tiles = self.tiles
        twin.face_down = self.face_down
        twin.faces = self.faces.copy()
        twin.showing = self.showing.copy()
        twin.unseen = self.unseen
        twin.vacant = self.vacant
        twin.coins = self.coins.copy()
        return twin

    def is_water(self, square: int) -> bool:
        return not self.tiles >> TILE_OF[square] & 1

    def space_at(self, square: int) -> int:
        """The space that a square of ice is, or is part of."""
        tile = TILE_OF[square]
        return WHOLE[tile] if tile in self.faces else square

    def owner(self, space: int) -> int:
        """The seat whose coin is on `space`, or 0."""
        bit = BIT[space]
        for seat, coins in enumerate(self.coins, 1):
            if coins & bit:
                return seat
        return 0

    def put(self, seat: int, space: int) -> None:
        self.coins[seat - 1] |= BIT[space]
        self.vacant ^= BIT[space]

    def lift(self, space: int) -> int:
        """Take the coin off `space`. Returns its seat, or 0 if there was none."""
        if self.vacant & BIT[space]:
            return 0
        seat = self.owner(space)
        self.coins[seat - 1] ^= BIT[space]
        self.vacant |= BIT[space]
        return seat

    def step(self, seat: int, origin: int, target: int) -> None:
        both = BIT[origin] | BIT[target]
        self.coins[seat - 1] ^= both
        self.vacant ^= both

    def line(self, square: int, pattern: str) -> list[int]:
        """The spaces that a bump from `square` meets before the first water, a face-up tile once."""
        spaces: list[int] = []
        for ahead in RAYS[pattern][square]:
            if self.is_water(ahead):
                break
            space = self.space_at(ahead)
            if space not in spaces:
                spaces.append(space)
        return spaces

    def bump(self, tile: int, pattern: str) -> None:
        """Bump every coin off a face-down tile. The four lines never meet, so their order does not matter."""
        for square in bits(QUARTERS[tile] & ~self.vacant):
            moving = self.lift(square)
            for space in self.line(square, pattern):
                displaced = self.lift(space)
                self.put(moving, space)
                moving = displaced
                if not moving:
                    break
            # A coin that is still moving has reached water, and is lost.

    def turn_up(self, tile: int, face: int) -> None:
        """Give a face to a face-down tile that holds no coin."""
        self.face_down ^= 1 << tile
        self.faces[tile] = face
        self.showing[face % VALUES] |= 1 << tile
        self.unseen ^= 1 << face
        self.vacant ^= COVER[tile]

    def sink(self, tile: int) -> None:
        """Remove a tile with its coins. If it is face down, its face stays unseen."""
        self.tiles ^= 1 << tile
        if tile in self.faces:
            self.showing[self.faces.pop(tile) % VALUES] ^= 1 << tile
        else:
            self.face_down ^= 1 << tile
        rest = ~COVER[tile]
        self.vacant &= rest
        self.coins = [coins & rest for coins in self.coins]

    def keep_only(self, group: int) -> None:
        for tile in bits(self.tiles ^ group):
            self.sink(tile)

    def is_settled(self) -> bool:
        """Whether no tile is left, or just one that holds coins of exactly one seat."""
        tiles = self.tiles
        if tiles & (tiles - 1):
            return False
        return not tiles or len(self.coins) - self.coins.count(0) == 1
