#!/usr/bin/env python3
"""Plan a week of watering for the beds of a market garden.

The plan keeps a water balance for each bed: rain and irrigation fill the root zone, and the crop empties it.
"""

import argparse
import csv
import math
import sys
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

# Millimetres of water that one metre of soil holds for the roots.
SOIL_CAPACITY = {"sand": 70, "loam": 160, "clay": 190}
CROP_FACTOR = {"lettuce": 1.0, "onion": 1.05, "tomato": 1.15, "squash": 0.95}
PUMP_LITRES_PER_MINUTE = 42.5
DRIP_EFFICIENCY = 0.9
LONGEST_RUN = timedelta(hours=3)


class PlanError(ValueError):
    """The input describes a garden that cannot be watered."""


@dataclass(frozen=True)
class Weather:
    day: date
    low: float
    high: float
    rain: float = 0.0

    def evaporation(self, radiation: float = 15.2) -> float:
        """Return the reference evaporation in millimetres, from the range of temperature."""
        mean = (self.low + self.high) / 2
        return 0.0023 * radiation * (mean + 17.8) * math.sqrt(max(self.high - self.low, 0))

    @property
    def useful_rain(self) -> float:
        # A light shower never gets past the leaves.
        return 0.0 if self.rain < 2 else 0.8 * self.rain


@dataclass
class Bed:
    name: str
    crop: str
    soil: str
    area: float
    root_depth: float = 0.3
    deficit: float = 0.0
    history: list[tuple[date, int]] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.soil not in SOIL_CAPACITY:
            raise PlanError(f"{self.name}: unknown soil {self.soil!r}")
        if self.area <= 0:
            raise PlanError(f"{self.name}: the area must be positive")

    @property
    def capacity(self) -> float:
        return SOIL_CAPACITY[self.soil] * self.root_depth

    @property
    def stress(self) -> float:
        """The share of the root zone's water that has been used, from 0 to 1."""
        return self.deficit / self.capacity

    def pass_day(self, weather: Weather) -> None:
        used = CROP_FACTOR.get(self.crop, 1.0) * weather.evaporation()
        self.deficit = min(self.capacity, max(0.0, self.deficit + used - weather.useful_rain))

    def minutes_needed(self) -> int:
        litres = self.deficit * self.area / DRIP_EFFICIENCY
        return math.ceil(litres / PUMP_LITRES_PER_MINUTE)

    def water(self, day: date, minutes: int) -> None:
        given = minutes * PUMP_LITRES_PER_MINUTE * DRIP_EFFICIENCY / self.area
        self.deficit = max(0.0, self.deficit - given)
        self.history.append((day, minutes))


def read_beds(path: Path) -> list[Bed]:
    with path.open(newline="", encoding="utf-8") as file:
        return [
            Bed(row["name"], row["crop"].lower(), row["soil"], float(row["area"]), float(row.get("roots") or 0.3))
            for row in csv.DictReader(file)
        ]


def read_forecast(path: Path) -> list[Weather]:
    days = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            day, *figures = line.split()
            days.append(Weather(date.fromisoformat(day), *map(float, figures)))
        except (TypeError, ValueError) as error:
            raise PlanError(f"{path}:{number}: {error}") from None
    return sorted(days, key=lambda weather: weather.day)


def plan(beds: list[Bed], forecast: list[Weather], threshold: float = 0.45) -> None:
    """Water the driest beds first each evening, until the pump's time is used up."""
    for today, tomorrow in zip(forecast, [*forecast[1:], None]):
        for bed in beds:
            bed.pass_day(today)
        if tomorrow is not None and tomorrow.useful_rain >= 8:
            continue  # the sky will do it
        left = int(LONGEST_RUN.total_seconds() // 60)
        for bed in sorted(beds, key=lambda bed: -bed.stress):
            if bed.stress < threshold or left == 0:
                break
            minutes = min(left, bed.minutes_needed())
            bed.water(today.day, minutes)
            left -= minutes


def report(beds: list[Bed]) -> str:
    lines = [f"{'bed':<14}{'runs':>5}{'litres':>9}  days"]
    for bed in beds:
        litres = sum(minutes for _, minutes in bed.history) * PUMP_LITRES_PER_MINUTE
        days = ", ".join(day.strftime("%a") for day, _ in bed.history) or "none"
        lines.append(f"{bed.name:<14}{len(bed.history):>5}{litres:>9.0f}  {days}")
    return "\n".join(lines)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("beds", type=Path)
    parser.add_argument("forecast", type=Path)
    parser.add_argument("--threshold", type=float, default=0.45)
    options = parser.parse_args(arguments)
    try:
        beds = read_beds(options.beds)
        plan(beds, read_forecast(options.forecast), options.threshold)
    except (OSError, PlanError) as error:
        print(error, file=sys.stderr)
        return 2
    print(report(beds))
    return 0


if __name__ == "__main__":
    sys.exit(main())
