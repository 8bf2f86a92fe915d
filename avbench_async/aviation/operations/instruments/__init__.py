"""Flight instruments: reading them, setting them and doubting them."""
