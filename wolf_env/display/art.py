"""The pictures on Wolf's cards and tokens."""

from crywolf_core.presentation.icons import Icon, box, disc, hole, polygon

_FLEECE = ((7, 7), (12, 5), (17, 7), (19, 12), (17, 17), (12, 19), (7, 17), (5, 12))

ICONS: dict[str, Icon] = {
    "sheep": (
        *(disc(x, y, 4) for x, y in _FLEECE),
        disc(12, 12, 7),
        hole(disc(12, 13, 3.8, 1.4)),
        hole(disc(7, 10.5, 2.6, 0.45)),
        hole(disc(17, 10.5, 2.6, 0.45)),
        disc(10.4, 12, 0.8),
        disc(13.6, 12, 0.8),
    ),
    "dog": (
        disc(12, 12.5, 6.5, 1.3),
        polygon("8,4 3,5 0.5,13 3,16 5,12"),
        polygon("16,4 21,5 23.5,13 21,16 19,12"),
        hole(disc(9.3, 10.5, 1.1)),
        hole(disc(14.7, 10.5, 1.1)),
        hole(disc(12, 15.5, 2.2, 0.7)),
        hole(box(11.6, 16, 12.4, 19)),
    ),
    "hunter": (
        disc(12, 12, 9),
        hole(disc(12, 12, 7)),
        *(box(11, 0.5, 13, 8), box(11, 16, 13, 23.5), box(0.5, 11, 8, 13), box(16, 11, 23.5, 13)),
        disc(12, 12, 1.6),
    ),
    "shepherd": (
        disc(12, 7, 6),
        hole(disc(12, 7, 3.4)),
        hole(polygon("5,10 12,8 15.4,8 15.4,14 5,14")),
        box(15.4, 7, 18, 23.5),
    ),
    "wolf": (
        polygon("3,1 9,6 15,6 21,1 21,10 23.5,14 17,18 14,23 10,23 7,18 0.5,14 3,10"),
        hole(polygon("6,10.5 10.5,12.5 8,14")),
        hole(polygon("18,10.5 13.5,12.5 16,14")),
        hole(polygon("10,18.5 14,18.5 12,21")),
    ),
    "unknown": (
        polygon("1,7 7,6 12,8 17,6 23,7 22,14 17,18 12,15 7,18 2,14"),
        hole(disc(7, 11.5, 2.8, 0.65)),
        hole(disc(17, 11.5, 2.8, 0.65)),
    ),
    "eye": (
        polygon("0.5,12 5,7 12,5 19,7 23.5,12 19,17 12,19 5,17"),
        hole(disc(12, 12, 5)),
        disc(12, 12, 2.5),
    ),
    "question": (
        disc(12, 7.5, 6.5),
        hole(disc(12, 7.5, 3.4)),
        hole(box(4, 8, 10.5, 15)),
        box(10.5, 11.5, 13.6, 17.5),
        disc(12, 21, 2),
    ),
    "flag": (box(4, 2, 6, 23), polygon("6,2 22,7.5 6,13")),
}
