// SPDX-License-Identifier: GPL-2.0

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Threads that come to rest in every way that a stack or a lock can look. One that is
 * named "A behind B" queues for a lock that B holds, and no other queues.
 */
public class Scenes {
	static final long EVER = TimeUnit.DAYS.toNanos(1);
	static final CountDownLatch never = new CountDownLatch(1);
	static volatile long sum;

	static class Ledger {
		synchronized void post(long ns) {
			rest(ns);
		}

		static synchronized void audit() {
			rest(EVER);
		}
	}

	/** Loading its subclass throws away the code that was compiled for it alone. */
	static class Shape {
		void draw(long ns) {
			rest(ns);
		}
	}

	static class Circle extends Shape {
		@Override
		void draw(long ns) {
			sum++;
		}
	}

	/** It takes the same branches for any time, so that code compiled for short rests stays. */
	static void rest(long ns) {
		LockSupport.parkNanos(ns);
	}

	static void hold(Lock lock) {
		lock.lock();
		rest(EVER);
	}

	static void inner(Ledger ledger, long ns) {
		ledger.post(ns);
	}

	static void outer(Ledger ledger, long ns) {
		inner(ledger, ns);
	}

	static void paint(Shape shape, long ns) {
		shape.draw(ns);
	}

	public static void reflected() {
		rest(EVER);
	}

	interface Scene {
		void play() throws Exception;
	}

	static void start(String name, Scene scene) throws InterruptedException {
		Thread thread = new Thread(() -> {
			try {
				scene.play();
			} catch (Exception e) {
				throw new IllegalStateException(e);
			}
		}, name);

		thread.start();
		while (thread.getState() == Thread.State.RUNNABLE)
			Thread.sleep(1);
	}

	static void queue(String holder, Scene holds, Scene waits) throws InterruptedException {
		start(holder, holds);
		start("first behind " + holder, waits);
		start("second behind " + holder, waits);
	}

	static void monitors() throws InterruptedException {
		Ledger ledger = new Ledger();
		Object signal = new Object();

		for (int i = 0; i < 30000; i++)
			outer(ledger, i % 64 / 63);
		queue("poster", () -> outer(ledger, EVER), () -> outer(ledger, EVER));
		queue("auditor", Ledger::audit, Ledger::audit);
		start("notified behind notifier", () -> {
			synchronized (signal) {
				signal.wait();
			}
		});
		start("notifier", () -> {
			synchronized (signal) {
				signal.notify();
				rest(EVER);
			}
		});
	}

	static void locks() throws InterruptedException {
		Lock plain = new ReentrantLock(), fair = new ReentrantLock(true);
		ReentrantReadWriteLock written = new ReentrantReadWriteLock();
		ReentrantReadWriteLock read = new ReentrantReadWriteLock();
		ReentrantReadWriteLock left = new ReentrantReadWriteLock();

		queue("plain", () -> hold(plain), () -> hold(plain));
		queue("fair", () -> hold(fair), () -> fair.tryLock(1, TimeUnit.DAYS));
		queue("writer", () -> hold(written.writeLock()), () -> hold(written.readLock()));
		queue("reader", () -> hold(read.readLock()), () -> hold(read.writeLock()));
		left.readLock().lock();
		queue("late reader", () -> hold(left.readLock()), () -> hold(left.writeLock()));
		left.readLock().unlock();
	}

	static void idlers() throws Exception {
		Shape shape = new Shape();

		Executors.newFixedThreadPool(1).submit(() -> sum++).get();
		start("latch \u00e9", never::await);
		start("sleeper \u65e5", () -> Thread.sleep(Long.MAX_VALUE));
		start("reflected", () -> Scenes.class.getMethod("reflected").invoke(null));
		for (int i = 0; i < 30000; i++)
			paint(shape, i % 64 / 63);
		start("deoptimised", () -> paint(shape, EVER));
		Class.forName("Scenes$Circle").getDeclaredConstructor().newInstance();
	}

	public static void main(String[] args) throws Exception {
		monitors();
		locks();
		idlers();
		System.gc();
		System.out.println("ready");
		System.in.read();
		System.exit(0);
	}
}
