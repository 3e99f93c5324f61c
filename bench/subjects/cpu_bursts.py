"""cpu_bursts.py SECONDS: alternately spins and sleeps, for exponentially distributed times with mean SECONDS."""
import random
import sys
import time

while True:
    deadline = time.monotonic() + random.expovariate(1 / float(sys.argv[1]))
    while time.monotonic() < deadline:
        pass
    time.sleep(random.expovariate(1 / float(sys.argv[1])))
