#!/usr/bin/env python3
from dialboard.cli import main

if __name__ == "__main__":
    main()
