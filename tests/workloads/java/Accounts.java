// SPDX-License-Identifier: GPL-2.0

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * With "queue", four threads queue for a fair ReentrantLock, and compute while they
 * hold it; with "nap" they sleep instead. With "idle", two pools get a trifle to do
 * every 50 ms.
 */
public class Accounts {
	private static final ReentrantLock lock = new ReentrantLock(true);
	private static volatile long sum;
	private static boolean naps;

	private static void post() {
		lock.lock();
		try {
			long end = System.nanoTime() + 50000000;

			if (naps)
				Thread.sleep(50);
			while (System.nanoTime() < end)
				for (int i = 0; i < 10000; i++)
					sum += i;
		} catch (InterruptedException e) {
			throw new IllegalStateException(e);
		} finally {
			lock.unlock();
		}
	}

	private static void queue() {
		for (int i = 0; i < 4; i++) {
			new Thread("request-handler-" + i) {
				@Override
				public void run() {
					for (;;)
						post();
				}
			}.start();
		}
		System.out.println("ready");
	}

	private static void idle() throws InterruptedException {
		ExecutorService fed = Executors.newFixedThreadPool(4);
		Runnable trifle = new Runnable() {
			@Override
			public void run() {
				sum++;
			}
		};

		Executors.newScheduledThreadPool(4)
			.scheduleAtFixedRate(trifle, 0, 50, TimeUnit.MILLISECONDS);
		System.out.println("ready");
		for (;;) {
			fed.execute(trifle);
			Thread.sleep(50);
		}
	}

	public static void main(String[] args) throws InterruptedException {
		naps = args[0].equals("nap");
		if (naps || args[0].equals("queue"))
			queue();
		else
			idle();
	}
}
