"""`python -m avbench_async`."""

from avbench_async.cli import main

if __name__ == "__main__":
    main()
