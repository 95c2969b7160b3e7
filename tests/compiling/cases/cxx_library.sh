# GCC's random numbers and messages. An exception that nobody catches runs no destructor.
cat > tour.cpp <<'END'
#include <algorithm>
#include <iostream>
#include <map>
#include <numeric>
#include <random>
#include <vector>
using namespace std;
struct Loud { ~Loud() { cout << "destroyed" << endl; } };
namespace own { struct Bad : runtime_error { using runtime_error::runtime_error; }; }
template <class F> void attempt(F f) { try { f(); } catch (const exception &e) { cout << e.what() << '\n'; } }
template <class Engine> void draw(Engine engine) {
    vector<int> cards(engine() % 2 + 10);
    iota(cards.begin(), cards.end(), 0);
    shuffle(cards.begin(), cards.end(), engine);
    for (int card : cards) cout << card << ' ';
    normal_distribution<> height(0, 2);
    for (int i = 0; i < 2; i++)
        cout << '\n' << uniform_int_distribution<>(-5, 100)(engine) << ' ' << uniform_int_distribution<long>(0, 1L << 40)(engine)
             << ' ' << height(engine) << ' ' << uniform_real_distribution<>(-1, 1)(engine);
    cout << endl;
}
int main() {
    draw(mt19937(42));
    draw(mt19937_64(7));
    draw(default_random_engine(3));
    attempt([] { vector<int>(3).at(50); });
    attempt([] { stoi("x"); });
    attempt([] { map<int, int>().at(1); });
    attempt([] { string("ab").substr(5); });
    try { Loud loud; throw 3; } catch (int) { cout << "caught" << endl; }
    Loud loud;
    throw own::Bad("no convergence");
}
END
g++ -Wall tour.cpp -o tour && { ./tour > out 2>&1; } 2> /dev/null
echo "status $?"; cat out
