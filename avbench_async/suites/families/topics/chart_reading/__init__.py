"""Reading fictional aeronautical charts."""
