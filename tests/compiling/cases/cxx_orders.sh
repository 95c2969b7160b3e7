# What the standard leaves open, and GCC's library decides: the order of ties and of hashed keys.
cat > orders.cpp <<'END'
#include <algorithm>
#include <cstdio>
#include <future>
#include <queue>
#include <string>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <vector>
using Pair = std::pair<int, int>;
unsigned long mix(unsigned long sum, long next) { return sum * 1000003 + next; }
int main(int argc, char **) {
    auto by_first = [](Pair a, Pair b) { return a.first < b.first; };
    for (int size : {4, 5, 16, 17, 40, 1000}) {
        std::vector<Pair> all;
        std::unordered_map<std::string, int> words;
        std::unordered_set<long> numbers;
        std::priority_queue<Pair, std::vector<Pair>, decltype(by_first)> heap(by_first);
        if (size == 40) numbers.reserve(100);
        for (int n = 0; n < size; n++) {
            all.push_back({n * n % 7, n}), heap.push(all.back());
            words[std::string(n % 19, 'w') + std::to_string(n)] = n, numbers.insert(n * 7919L % 1013);
        }
        std::sort(all.begin(), all.end(), by_first);
        unsigned long sums[4] = {};
        for (auto each : all) sums[0] = mix(sums[0], each.second);
        for (auto &each : words) sums[1] = mix(sums[1], each.second);
        for (auto each : numbers) sums[2] = mix(sums[2], each);
        for (; !heap.empty(); heap.pop()) sums[3] = mix(sums[3], heap.top().second);
        printf("%d: %lx %lx %lx %lx %zu\n", size, sums[0], sums[1], sums[2], sums[3], words.bucket_count());
    }
    std::promise<int> promise;
    std::jthread([&] { promise.set_value(1); });
    try { promise.set_value(2); } catch (std::exception &error) { puts(error.what()); }
    printf("%d\n", int(1e10 * argc));
}
END
g++ -std=c++20 orders.cpp && ./a.out
