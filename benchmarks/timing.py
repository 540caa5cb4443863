"""What the benchmarks of pages share."""

import statistics
import time
from collections.abc import Callable


def timed(name: str, work: Callable[[], object], repeats: int = 5) -> None:
    """Prints the median CPU time, which on SQLite includes the database's, and the number of queries."""
    from django.db import connection

    times, queries = [], []
    with connection.execute_wrapper(lambda execute, *query: queries.append(query[0]) or execute(*query)):
        for _ in range(repeats):
            queries.clear()
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
    print(f"{name:66}{statistics.median(times) * 1000:6.0f} ms {len(queries):5} queries", flush=True)
