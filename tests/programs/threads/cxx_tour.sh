# Futures, condition variables, shared pointers, statics and a spin on an atomic.
cat > tour.cpp <<'END'
#include <atomic>
#include <condition_variable>
#include <future>
#include <iostream>
#include <memory>
#include <mutex>
#include <queue>
#include <string>
#include <thread>
#include <vector>
struct Noisy { ~Noisy() { std::cout << "thread's end\n"; } };
const std::string &name() { static std::string text(40, 'x'); return text; }
int main() {
    std::vector<std::future<size_t>> sizes;
    auto shared = std::make_shared<std::vector<int>>(100, 1);
    std::once_flag once;
    int calls = 0;
    for (int i = 0; i < 4; i++)
        sizes.push_back(std::async(std::launch::async, [=, &once, &calls] {
            std::call_once(once, [&] { calls++; });
            std::cout << "";
            return name().size() + shared->size() + calls;
        }));
    for (auto &size : sizes) std::cout << size.get() << '\n';
    try {
        std::async(std::launch::async, [] { throw std::runtime_error("thrown"); }).get();
    } catch (const std::exception &error) {
        std::cout << error.what() << '\n';
    }
    std::mutex guard;
    std::condition_variable changed;
    std::queue<int> queue;
    std::atomic<bool> done{false};
    long total = 0;
    std::thread consumer([&] {
        thread_local Noisy noisy;
        for (int i = 0; i < 100; i++) {
            std::unique_lock<std::mutex> hold(guard);
            changed.wait(hold, [&] { return !queue.empty(); });
            total += queue.front();
            queue.pop();
        }
        std::this_thread::sleep_for(std::chrono::seconds(2));
        done = true;
    });
    for (int i = 0; i < 100; i++) {
        { std::lock_guard<std::mutex> hold(guard); queue.push(i); }
        changed.notify_one();
    }
    while (!done) {}
    long seen = total;
    consumer.join();
    std::cout << seen << '\n';
}
END
g++ -O2 -pthread tour.cpp -o tour && ./tour
