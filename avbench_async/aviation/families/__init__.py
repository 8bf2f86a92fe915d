"""One module or package a topic. Its name gives the category; every `@family` in it is drawn."""
