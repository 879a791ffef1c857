#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <string>

static void Note(const std::string& word) {
  std::ofstream(std::getenv("RAN"), std::ios::app) << word << "\n";
  EXPECT_FALSE(std::ifstream(std::getenv("BROKEN")).good());
}

TEST(Sum, One) { Note("one"); }
TEST(Sum, OneMore) { Note("more"); }

class Rows : public testing::TestWithParam<int> {};
TEST_P(Rows, Holds) { Note("row" + std::to_string(GetParam())); }
INSTANTIATE_TEST_SUITE_P(Small, Rows, testing::Values(7, 8));

template <typename T>
class Typed : public testing::Test {};
using Types = testing::Types<char, short>;
TYPED_TEST_SUITE(Typed, Types);
TYPED_TEST(Typed, Fits) { Note("size" + std::to_string(sizeof(TypeParam))); }
