"""Dates as operational documents write them."""

from datetime import date

# Not `strftime`, whose names follow the locale.
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def dated(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]} {day.year}"
