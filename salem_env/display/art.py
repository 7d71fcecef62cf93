"""The pictures on Salem's cards."""

from crywolf_core.presentation.icons import Icon, box, disc, hole, polygon

_EYE = polygon("0.5,12 5,7 12,5 19,7 23.5,12 19,17 12,19 5,17")

ICONS: dict[str, Icon] = {
    "not_a_witch": (polygon("12,2 23,12 20,12 20,22 4,22 4,12 1,12"), hole(box(10, 14, 14, 22))),
    "witch": (
        polygon("6.5,18 10,6 14,1.5 19,4 14.5,5.5 17.5,18"),
        disc(12, 19, 11.5, 0.25),
        hole(polygon("7.5,14 16.6,14 17,16 7,16")),
    ),
    "constable": (
        polygon("13,1 23,11 18.5,15.5 8.5,5.5"),
        polygon("12.5,9 15,11.5 3.5,23 1,20.5"),
        box(12, 20.5, 23, 23),
    ),
    "accusation": (polygon("9,2 15,2 13.7,16 10.3,16"), disc(12, 20.5, 2.3)),
    "evidence": (
        polygon("4,2 15,2 20,7 20,22 4,22"),
        *(hole(box(7, top, 17, top + 1.5)) for top in (9, 13, 17)),
    ),
    "witness": (_EYE, hole(disc(12, 12, 5)), disc(12, 12, 2.5)),
    "stocks": (
        *(box(1, 5, 23, 14), box(10.5, 14, 13.5, 23)),
        *(hole(disc(x, 9.5, radius)) for x, radius in ((5, 1.7), (12, 3), (19, 1.7))),
    ),
    "matchmaker": (disc(7.2, 8.5, 5.5), disc(16.8, 8.5, 5.5), polygon("2.8,12 12,8 21.2,12 12,22")),
    "piety": (box(10, 1, 14, 23), box(4, 6.5, 20, 10.5)),
    "asylum": (polygon("12,1 21,4.5 20.5,14 17,19.5 12,23 7,19.5 3.5,14 3,4.5"),),
    "black_cat": (
        disc(12, 14, 9.5, 0.8),
        *(polygon("3,12 3.5,2 11,7"), polygon("21,12 20.5,2 13,7")),
        *(hole(disc(8, 13, 1.3, 1.6)), hole(disc(16, 13, 1.3, 1.6))),
        hole(polygon("10.6,16.5 13.4,16.5 12,18.3")),
    ),
    "alibi": (polygon("1.5,13 5,9.5 9.5,14 19,3.5 22.5,7 9.5,21"),),
    "scapegoat": (polygon("1,9 13,9 13,3 23,12 13,21 13,15 1,15"),),
    "robbery": (
        disc(12, 15.5, 8.5, 0.85),
        polygon("7,2 17,2 13,9 11,9"),
        hole(box(8, 6.5, 16, 7.7)),
    ),
    "arson": (
        polygon("12,1 15,8 18,6 20.5,14 18.5,20 12,23 5.5,20 3.5,14 7,8 8.5,11"),
        hole(polygon("12,13 15,18 12,21 9,18")),
    ),
    "curse": (polygon("15,1 4,14 11,14 9,23 20,9.5 13,9.5"),),
    "conspiracy": (disc(12, 12, 10), hole(disc(12, 12, 6.5)), polygon("14,9 24,9 19,17")),
    "night": (disc(12, 12, 10), hole(disc(16.5, 9, 8))),
    "person": (disc(12, 7, 5), polygon("2,22 4,16 9,13.5 15,13.5 20,16 22,22")),
    "speech": (disc(12, 10, 10.5, 0.72), polygon("5,14 12,16 3,22")),
    "cards": (box(8, 1, 21, 18), hole(box(2, 4.5, 17.5, 23)), box(3, 6, 16, 23)),
}
