"""Draw the images of the `core` suite beside this file: `python assets/draw.py`.

Every place and aircraft is fictional. The tests work out the expected answers from the data here.
"""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, MAGENTA = "#17408b", "#9c1f6b"

# Positions are NM east and north of the chart's corner.
AIRPORTS: dict[str, tuple[float, float]] = {"Alder": (5, 8), "Brook": (43, 24), "Corran": (41, 8)}
# Position, top in ft above sea level, height in ft above ground.
OBSTACLES = [
    ((13, 13.5), 2310, 1050),
    ((25, 14.3), 2865, 640),
    ((33, 22), 2540, 415),
    ((16, 25), 3420, 780),
    ((30, 6.5), 3055, 360),
]
# Corners as (CG in inches, weight in lb), up the forward limit and down the aft limit.
ENVELOPE = [(35, 1500), (35, 1900), (41, 2500), (47, 2500), (47, 1500)]
# DME distance in NM, altitude in ft.
FIXES = {"RUDAN": (11.4, 3800), "KELPO": (6.4, 2700), "TORVA": (2.9, 1510)}


def visual_chart(axes: Axes) -> None:
    axes.set(xlim=(0, 50), ylim=(0, 32), aspect="equal", xticks=[], yticks=[], facecolor="#f3f1dc")
    axes.set_title("Alder Valley VFR chart (fictional)")
    axes.set_xlabel("Obstacles: top in ft above sea level (height in ft above ground)")
    axes.plot(*zip(AIRPORTS["Alder"], AIRPORTS["Brook"], strict=True), color="black")
    for name, (east, north) in AIRPORTS.items():
        axes.plot(east, north, "o", color=MAGENTA, markersize=13)
        axes.text(east, north - 2.4, name.upper(), color=MAGENTA, ha="center", weight="bold")
    for (east, north), top_ft, height_ft in OBSTACLES:
        # A peak over a dot, as obstacles are charted; a solid triangle is a reporting point.
        axes.plot([east - 0.5, east, east + 0.5], [north, north + 1.2, north], color=BLUE, lw=2)
        axes.plot(east, north, "o", color=BLUE, markersize=3)
        label = f"{top_ft}\n({height_ft})"
        above = north > 8 + (east - 5) * 16 / 38
        offset, side = (1.4, "bottom") if above else (-0.6, "top")
        axes.text(east, north + offset, label, color=BLUE, ha="center", va=side, size=12)
    axes.plot([3, 8, 13], [1.2] * 3, "|-", color="black", markersize=9)
    for east, label in ((3, "0"), (8, "5"), (13, "10 NM")):
        axes.text(east, 2, label, ha="center")
    axes.annotate("N", (47, 31), (47, 27), ha="center", arrowprops={"arrowstyle": "->"})


def cg_envelope(axes: Axes) -> None:
    axes.fill(*zip(*ENVELOPE, strict=True), facecolor="#17408b22", edgecolor=BLUE, linewidth=2)
    axes.set(xlim=(33, 49), ylim=(1400, 2600), xticks=range(33, 50), yticks=range(1400, 2601, 100))
    axes.set(xlabel="CG (in aft of datum)", ylabel="Weight (lb)")
    axes.set_title("Wren 160 CG envelope (fictional)")
    axes.grid()
    axes.set_axisbelow(True)


def approach_profile(axes: Axes) -> None:
    axes.set(xlim=(13, -1), ylim=(0, 5000), xticks=[], yticks=[])
    axes.set_title("Brook VOR/DME RWY 09, profile (fictional)")
    axes.set_xlabel("Altitudes in ft above sea level. DME distances in NM.")
    axes.plot(*zip(*FIXES.values(), (1.3, 1000), strict=True), color="black", linewidth=2.5)
    for name, (distance_nm, altitude_ft) in FIXES.items():
        axes.vlines(distance_nm, 550, 4300, color="grey", linestyle="--")
        axes.text(distance_nm, 4350, f"{name}\n{distance_nm} DME", ha="center", size=12)
        axes.text(distance_nm - 0.15, altitude_ft + 90, str(altitude_ft), size=13, weight="bold")
    axes.axhspan(0, 550, color="#d9d2b8")
    axes.hlines(550, 0.6, -0.6, color="black", linewidth=6)
    axes.text(0, 250, "RWY 09", ha="center")


if __name__ == "__main__":
    for draw in (visual_chart, cg_envelope, approach_profile):
        figure = Figure(figsize=(8, 5.6), dpi=100, layout="constrained")
        draw(figure.subplots())
        figure.savefig(Path(__file__).with_name(f"{draw.__name__}.png"))
