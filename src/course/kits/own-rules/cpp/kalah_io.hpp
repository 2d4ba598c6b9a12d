// Reads the referee's lines and writes your answers. It knows no rules. Leave it as it is.
#pragma once

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

namespace kalah_io {

// The stones, as the side to move sees them, and the rules in force. Assigning it copies it.
struct Position {
    std::vector<int> my_pits;
    int my_store = 0;
    std::vector<int> their_pits;
    int their_store = 0;
    std::string capture;
    std::string leftovers;
    bool end_at_majority = false;
    int time_ms = 0;
};

namespace detail {

// A field's text, without its quotes or brackets. The referee's lines are flat and plain.
inline std::string field(const std::string &line, const std::string &name) {
    std::size_t at = line.find('"' + name + "\":");
    if (at == std::string::npos) return "";
    at += name.size() + 3;
    bool is_enclosed = line[at] == '[' || line[at] == '"';
    at += is_enclosed;
    return line.substr(at, line.find_first_of(is_enclosed ? "]\"" : ",}", at) - at);
}

inline int number(const std::string &line, const std::string &name) {
    return std::atoi(field(line, name).c_str());
}

inline std::vector<int> row(const std::string &line, const std::string &name) {
    std::vector<int> pits;
    std::istringstream parts(field(line, name));
    for (std::string part; std::getline(parts, part, ',');) pits.push_back(std::stoi(part));
    return pits;
}

inline Position read(const std::string &start, const std::string &line) {
    return {row(line, "my_pits"), number(line, "my_store"),
            row(line, "their_pits"), number(line, "their_store"),
            field(start, "capture"), field(start, "leftovers"),
            field(start, "end_at_majority") == "true", number(line, "time_ms")};
}

inline std::string side(const std::string &owner, const std::vector<int> &pits, int store) {
    std::string counts;
    for (int stones : pits) counts += (counts.empty() ? "" : ",") + std::to_string(stones);
    return ",\"" + owner + "_pits\":[" + counts + "],\"" + owner + "_store\":" +
           std::to_string(store);
}

inline std::istream &input(int argc, char **argv) {
    static std::ifstream file;
    for (int at = 1; at < argc; at++) {
        std::string head(32, ' ');
        std::ifstream(argv[at]).read(head.data(), 32);
        if (head.find("\"type\":\"start\"") != std::string::npos) {
            file.open(argv[at]);
            return file;
        }
    }
    return std::cin;
}

}  // namespace detail

// Answers the referee, or saved input if an argument names such a file.
template <typename Sow, typename ChooseMove>
int run(int argc, char **argv, Sow sow, ChooseMove choose_move) {
    std::istream &input = detail::input(argc, argv);
    for (std::string start, line; std::getline(input, line);) {
        std::string type = detail::field(line, "type"), turn_id = detail::field(line, "turn_id");
        if (type == "start") {
            start = line;
            std::srand(static_cast<unsigned>(detail::number(line, "seed")));
            std::cout << R"({"type":"ready"})" << std::endl;
        } else if (type == "sow") {
            Position position = detail::read(start, line);
            bool again = sow(position, detail::number(line, "pit"));
            std::cout << R"({"type":"board","turn_id":)" << turn_id
                      << detail::side("my", position.my_pits, position.my_store)
                      << detail::side("their", position.their_pits, position.their_store)
                      << R"(,"again":)" << (again ? "true}" : "false}") << std::endl;
        } else if (type == "turn") {
            std::string pit = std::to_string(choose_move(detail::read(start, line)));
            std::cout << R"({"type":"move","turn_id":)" << turn_id << R"(,"pit":)" << pit << '}'
                      << std::endl;
        }
    }
    return 0;
}

}  // namespace kalah_io
