// The page asks for what is new, so one that is slow or gone only misses some of it. Plain HTTP also lets a message be
// refused by its size before any of it is read.
#include <civetweb.h>
#include <fmt/core.h>
#include <sys/random.h>

#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <thread>

#include "board.hpp"
#include "guard.hpp"
#include "messages.hpp"
#include "viewer.hpp"

namespace wavefuse::cli {
namespace {

constexpr std::string_view page_text =
#include "page.inc"
    ;

std::string random_word() {
  std::array<std::uint64_t, 2> bits{};
  if (getentropy(bits.data(), sizeof bits) != 0)
    throw Error(Error::Kind::running, error_text("the system gives no random numbers for a token"));
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

class Server final : public Viewer {
 public:
  Server(Job& job, const std::string& title) : job_(job), board_(std::make_shared<Board>(title)), page_(page_text) {
    job.watch([board = board_](const Preview& preview) { board->add(preview); },
              [board = board_](const Status& status) { board->update(status); });
    for (std::size_t at = 0; (at = page_.find("NONCE", at)) != std::string::npos;) page_.replace(at, 5, nonce_);
  }

  std::string serve(int port, const RunStart& start) override {
    board_->update(parameters_ = start.live);
    const std::string place = fmt::format("127.0.0.1:{}", port);
    std::array<const char*, 13> options{"listening_ports",   place.c_str(), "num_threads",        "16",
                                        "enable_keep_alive", "yes",         "request_timeout_ms", "5000",
                                        "max_request_size",  "16384",       "tcp_nodelay",        "1"};
    mg_callbacks callbacks{};
    callbacks.begin_request = [](mg_connection* connection) {
      return static_cast<Server*>(mg_get_request_info(connection)->user_data)->respond(connection);
    };
    // The library would ignore SIGPIPE for the whole process.
    struct sigaction earlier {};
    sigaction(SIGPIPE, nullptr, &earlier);
    context_.reset(mg_start(&callbacks, this, options.data()));
    sigaction(SIGPIPE, &earlier, nullptr);
    mg_server_port bound{};
    if (!context_ || mg_get_server_ports(context_.get(), 1, &bound) != 1) {
      throw Error(Error::Kind::running, error_text("--view cannot listen on " + place, "give another port, or none"));
    }
    return fmt::format("http://127.0.0.1:{}/?token={}", bound.port, token_);
  }

  // A page that is watching asks again within moments.
  void end() override {
    board_->end();
    if (asked_) std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }

 private:
  int respond(mg_connection* connection) noexcept {
    try {
      return route(connection, *mg_get_request_info(connection));
    } catch (const Refusal& refusal) {
      mg_disable_connection_keep_alive(connection);
      return send(connection, refusal.status, "text/plain; charset=utf-8", refusal.reason);
    } catch (const std::exception& error) {
      return send(connection, 409, "text/plain; charset=utf-8", error.what());
    }
  }

  int route(mg_connection* connection, const mg_request_info& request) {
    const auto or_empty = [](const char* text) { return std::string_view(text != nullptr ? text : ""); };
    const char* const origin = mg_get_header(connection, "Origin");
    const std::string_view query = or_empty(request.query_string);
    check_request(or_empty(mg_get_header(connection, "Host")),
                  origin != nullptr ? std::optional<std::string_view>(origin) : std::nullopt, query, token_);
    limit(requests_);
    const std::string asked = fmt::format("{} {}", or_empty(request.request_method), or_empty(request.local_uri));
    if (asked == "GET /") return send(connection, 200, "text/html; charset=utf-8", page_);
    if (asked == "GET /news") {
      const std::string_view digits = query_value(query, "after");
      asked_ = true;
      std::uint64_t last = 0;
      std::from_chars(digits.data(), digits.data() + digits.size(), last);
      return send(connection, 200, "application/octet-stream", board_->since(last));
    }
    if (asked != "POST /set") throw Refusal{404, "there is no such page"};
    if (request.content_length < 0 || request.content_length > longest_control) throw Refusal{413, "too long"};
    limit(controls_);
    std::string body(request.content_length, 0);
    body.resize(std::max(mg_read(connection, body.data(), body.size()), 0));
    set(body);
    return send(connection, 200, "text/plain", "");
  }

  void limit(RateLimit& rate) {
    const std::lock_guard lock(limiting_);
    rate.take(now());
  }

  void set(const std::string& body) {
    const std::lock_guard lock(setting_);
    const auto [index, value] = parse_control(body, parameters_);
    job_.set({{parameters_[index].name, fmt::format("{}", value)}});
    parameters_[index].value = value;
    board_->update(parameters_);
  }

  int send(mg_connection* connection, int status, std::string_view type, std::string_view body) const {
    const std::string head = fmt::format(
        "HTTP/1.1 {0} {1}\r\nContent-Type: {2}\r\nContent-Length: {3}\r\nCache-Control: no-store\r\n"
        "X-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\nCross-Origin-Resource-Policy: "
        "same-origin\r\n"
        "Content-Security-Policy: default-src 'none'; script-src 'nonce-{4}'; style-src 'nonce-{4}'; connect-src "
        "'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n{5}\r\n",
        status, mg_get_response_code_text(connection, status), type, body.size(), nonce_,
        status == 200 ? "" : "Connection: close\r\n");
    mg_write(connection, head.data(), head.size());
    if (!body.empty()) mg_write(connection, body.data(), body.size());
    return status;
  }

  Job job_;
  std::shared_ptr<Board> board_;
  std::string token_ = random_word();
  std::string nonce_ = random_word();
  std::string page_;
  std::atomic<bool> asked_ = false;
  std::mutex limiting_;
  RateLimit requests_{200};
  RateLimit controls_{30};
  std::mutex setting_;
  std::vector<LiveParameter> parameters_;
  std::unique_ptr<mg_context, void (*)(mg_context*)> context_{nullptr, mg_stop};  // last, so that its threads end first
};

}  // namespace
}  // namespace wavefuse::cli

wavefuse::cli::Viewer* wavefuse_viewer(wavefuse::Job& job, const std::string& title) {
  return new wavefuse::cli::Server(job, title);
}
