"""With default settings, no request fails against a loopback server that sheds load."""
import asyncio
import os
import unittest

from fetch_adaptive import RESET, Model, Server, run_fetch

MINSALT = os.environ["MINSALT"]


class AdaptiveFetch(unittest.IsolatedAsyncioTestCase):
    async def check_all_succeed(self, *models):
        asyncio.get_running_loop().set_debug(False)
        servers = [Server(model) for model in models]
        lost_counts = await asyncio.gather(*(run_fetch(MINSALT, server, 300) for server in servers))
        self.assertEqual(lost_counts, [0] * len(models))
        self.assertTrue(all(server.failure_count > 0 for server in servers))

    async def test_errors_above_a_concurrency_cap(self):
        await self.check_all_succeed(
            *(Model("capped", 5, 0.02, failure_status=status) for status in (500, 502, RESET)))

    async def test_quotas_without_retry_after(self):
        await self.check_all_succeed(Model("bucket", 100, 0.001, burst=10),
                                     Model("window", 100, 0.001, burst=100))

    async def test_a_quota_that_answers_503_for_longer_than_the_outage_threshold(self):
        await self.check_all_succeed(Model("window", 25, 0.001, burst=250, failure_status=503))

    async def test_a_quota_on_a_server_that_redirects_to_another_origin(self):
        target = Server(Model("capped", 1000, 0.001))
        async with await asyncio.start_server(target.serve, "127.0.0.1", 0, backlog=1024) as listener:
            target_url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/"
            await self.check_all_succeed(Model("bucket", 30, 0.001, burst=10, redirect_url=target_url))
        self.assertEqual(target.success_count, 300)

    async def test_a_long_retry_after_stops_the_traffic(self):
        server = Server(Model("capped", 0, retry_after=3600))
        self.assertEqual(await run_fetch(MINSALT, server, 5000), 5000)
        self.assertLessEqual(server.failure_count, 8)

    async def test_a_server_that_is_down_gets_each_attempt_once(self):
        server = Server(Model("capped", 0, failure_status=500))
        self.assertEqual(await run_fetch(MINSALT, server, 300, "--retries", "1"), 300)
        self.assertEqual(server.failure_count, 600)
