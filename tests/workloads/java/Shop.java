// SPDX-License-Identifier: GPL-2.0

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Each line of the pipe that it is given names a scene, which four threads then play.
 * It prints "ready" once they do.
 */
public class Shop extends Thread {
	private static final BlockingQueue<Object> orders = new LinkedBlockingQueue<Object>();
	private static final Lock till = new ReentrantLock(), door = new ReentrantLock();
	private static final Lock keys = new ReentrantLock();
	private static final ReadWriteLock prices = new ReentrantReadWriteLock();
	private static final Object shelf = new Object(), cellar = new Object();
	private static volatile long sum;

	private final String scene;
	private final int number;

	private Shop(String scene, int number) {
		super("shop-assistant-number-" + number);
		this.scene = scene;
		this.number = number;
	}

	private static void countStock() {
		long value = sum;

		for (int i = 0; i < 1000000; i++)
			value = 31 * value + (value >>> 7);
		sum = value;
	}

	private static void printReceipt() throws InterruptedException {
		Thread.sleep(100);
	}

	private static synchronized void restock() {
		countStock();
	}

	private static void pay() throws InterruptedException {
		till.lockInterruptibly();
		try {
			printReceipt();
		} finally {
			till.unlock();
		}
	}

	private static void reprice() {
		prices.writeLock().lock();
		try {
			while (!currentThread().isInterrupted())
				countStock();
		} finally {
			prices.writeLock().unlock();
		}
	}

	private static void quote() throws InterruptedException {
		prices.readLock().lock();
		prices.readLock().unlock();
		Thread.sleep(1);
	}

	private static void openUp() throws InterruptedException {
		synchronized (cellar) {
			printReceipt();
			door.lock();
		}
	}

	private static void closeUp() throws InterruptedException {
		door.lock();
		printReceipt();
		synchronized (cellar) {
			sum++;
		}
	}

	private static void forget() {
		keys.lock();
		currentThread().interrupt();
	}

	private static void borrow() throws InterruptedException {
		Thread.sleep(10);
		keys.lockInterruptibly();
		keys.unlock();
	}

	private static void takeOrder() throws InterruptedException {
		synchronized (shelf) {
			orders.take();
		}
	}

	private void play() throws InterruptedException {
		if (scene.equals("hot") && number == 0)
			countStock();
		else if (scene.equals("monitor"))
			restock();
		else if (scene.equals("lock"))
			pay();
		else if (scene.equals("readwrite") && number == 0)
			reprice();
		else if (scene.equals("readwrite"))
			quote();
		else if (scene.equals("deadlock") && number == 0)
			openUp();
		else if (scene.equals("deadlock") && number == 1)
			closeUp();
		else if (scene.equals("forgotten") && number == 0)
			forget();
		else if (scene.equals("forgotten"))
			borrow();
		else if (scene.equals("idle"))
			takeOrder();
		else
			orders.take();
	}

	@Override
	public void run() {
		try {
			while (!isInterrupted())
				play();
		} catch (InterruptedException e) {
			sum++;
		}
	}

	public static void main(String[] args) throws IOException, InterruptedException {
		BufferedReader input = new BufferedReader(new FileReader(args[0]));
		List<Shop> staff = new ArrayList<Shop>();

		System.out.println("ready");
		for (String scene; (scene = input.readLine()) != null;) {
			for (Shop assistant : staff)
				assistant.interrupt();
			for (Shop assistant : staff)
				assistant.join();
			staff.clear();
			for (int i = 0; i < 4; i++)
				staff.add(new Shop(scene, i));
			for (Shop assistant : staff)
				assistant.start();
			Thread.sleep(scene.equals("deadlock") ? 200 : 50);
			System.out.println("ready");
		}
	}
}
