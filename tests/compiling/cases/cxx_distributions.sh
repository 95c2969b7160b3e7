# Seeded distributions give GCC's numbers, with both of the methods that some of them have.
cat > d.cpp <<'END'
#include <algorithm>
#include <cstdio>
#include <random>
std::mt19937 engine(3);
template <class D> void show(D d) {
    double sum = 0;
    for (int i = 0; i < 3001; i++) sum += d(engine) * double(i % 7);
    std::printf("%.3f\n", sum);
}
int main() {
    for (double mean : {0.5, 11.9, 12., 300.7}) show(std::poisson_distribution<>(mean));
    for (double p : {0., 0.01, 0.0812, 0.5, 0.83, 1.}) show(std::binomial_distribution<>(100, p));
    for (double shape : {0.4, 1., 7.5}) show(std::gamma_distribution<>(shape, 2));
    show(std::geometric_distribution<>(0.2));
    show(std::chi_squared_distribution<>(3));
    show(std::student_t_distribution<>(5));
    show(std::negative_binomial_distribution<>(4, 0.2));
    for (int wanted : {3, 12}) {
        char taken[13] = "";
        const char *all = "abcdefghijk";
        std::sample(all, all + 11, taken, wanted, engine);
        std::puts(taken);
    }
    show(std::weibull_distribution<>(2, 3));
    show(std::cauchy_distribution<>());
    show(std::extreme_value_distribution<>());
}
END
g++ d.cpp && ./a.out
