// Teach a pose and follow one person through a clip, with onnxruntime and nlohmann/json. It mirrors track.py.
//
//   c++ -std=c++17 -O2 track.cpp -o track -I$ORT/include/onnxruntime/core/session -I$ORT/include
//       -L$ORT/lib -lonnxruntime -Wl,-rpath,$ORT/lib
//   ./track BUNDLE NAME PHOTO.ppm FRAME.ppm...
//
// It prints each frame's label. BUNDLE is a pose model's export; frames are 1/30 s apart.
// docs/bundles.md explains the steps, and says what fsct does besides.

#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <optional>

using nlohmann::json;
using Floats = std::vector<float>;
using Tensors = std::map<std::string, Floats>;

constexpr double STEP = 1.0 / 30;  // seconds
constexpr int MAIN_JOINTS[] = {0, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28};
constexpr int COLUMNS = 6;          // of a landmark
constexpr int THUMBNAIL = 32;       // cells a side
constexpr float SAME_PLACE = 0.12;  // of a region's side; two people's hips are further apart
constexpr int MOST_BYSTANDERS = 3;

struct Region {
  float x, y, side, angle;

  static Region of(const Floats& numbers) { return {numbers[0], numbers[1], numbers[2], numbers[3]}; }
  Floats numbers() const { return {x, y, side, angle}; }
  Region turned(float degrees) const { return {x, y, side, angle + degrees * float(M_PI / 180)}; }
};

struct Image {
  int width = 0, height = 0;
  std::vector<uint8_t> rgb;  // row after row, without padding

  Region whole() const { return {width / 2.f, height / 2.f, float(std::max(width, height)), 0}; }
  size_t offset(int x, int y) const { return 3 * (size_t(y) * width + x); }
};

Image read_ppm(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string kind, depth;
  Image image;
  (file >> kind >> image.width >> image.height >> depth).get();
  if (kind != "P6" || depth != "255") throw std::runtime_error(path + " is not an 8-bit binary PPM file");
  image.rgb.resize(image.offset(0, image.height));
  if (!file.read(reinterpret_cast<char*>(image.rgb.data()), image.rgb.size())) throw std::runtime_error(path + " is cut off");
  return image;
}

// The outputs of `frame`, or of `embed`, which gives no scores and no match.
struct Sighting {
  Floats embedding, landmarks, scores;
  Region next_roi;
  float presence, doubt, match;

  static Sighting of(Tensors seen) {
    float match = seen.count("match") ? seen["match"][0] : 0;
    return {seen["embedding"], seen["landmarks"], seen["scores"], Region::of(seen["next_roi"]), seen["presence"][0], seen["doubt"][0], match};
  }
};

// A bundle's graphs and settings, and the poses that it has been taught.
struct Model {
  Ort::Env env;
  json about;
  std::map<std::string, Ort::Session> graphs;
  std::vector<std::string> labels;
  Floats rows;

  explicit Model(const std::filesystem::path& bundle) : about(json::parse(std::ifstream(bundle / "bundle.json"))) {
    env.DisableTelemetryEvents();
    if (!about["graphs"].contains("motion"))
      throw std::runtime_error(bundle.string() + " has no motion graph; export a pose model's checkpoint again");
    for (auto name : {"detect", "frame", "embed", "motion", "prototype", "score"})
      graphs.try_emplace(name, env, (bundle / about["graphs"][name].get<std::string>()).c_str(), Ort::SessionOptions());
    if (std::ifstream file{bundle / "poses.json"}) {
      json poses = json::parse(file);
      if (poses["fingerprint"] != about["fingerprint"]) throw std::runtime_error("poses.json belongs to another bundle");
      labels = poses["labels"];
      for (auto& row : poses["prototypes"]) rows.insert(rows.end(), row.begin(), row.end());
    }
  }

  double search(const char* key) const { return about.at("search").at(key); }
  double tracking(const char* key) const { return about.at("tracking").at(key); }
  int64_t width() const { return about.at("width"); }

  std::vector<int64_t> shape_of(const std::string& input, int64_t count) const {
    if (input == "angle") return {};
    if (input == "roi") return {4};
    if (input == "reference") return {THUMBNAIL, THUMBNAIL};
    return {count / width(), width()};
  }

  Tensors run(const std::string& graph, Tensors inputs, const Image* image = nullptr) {
    auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
    Ort::Session& session = graphs.at(graph);
    Ort::IoBinding binding(session);
    if (image) {
      int64_t shape[] = {image->height, image->width, 3};
      auto pixels = const_cast<uint8_t*>(image->rgb.data());  // they are only read
      binding.BindInput("image", Ort::Value::CreateTensor(memory, pixels, image->rgb.size(), shape, 3));
    }
    for (auto& [name, data] : inputs) {
      auto shape = shape_of(name, data.size());
      binding.BindInput(name.c_str(), Ort::Value::CreateTensor(memory, data.data(), data.size(), shape.data(), shape.size()));
    }
    auto names = session.GetOutputNames();
    for (auto& name : names) binding.BindOutput(name.c_str(), memory);
    session.Run(Ort::RunOptions(), binding);
    Tensors outputs;
    auto values = binding.GetOutputValues();
    for (size_t i = 0; i < names.size(); i++) {
      const float* data = values[i].GetTensorData<float>();
      outputs[names[i]].assign(data, data + values[i].GetTensorTypeAndShapeInfo().GetElementCount());
    }
    return outputs;
  }

  Sighting fast(const Image& image, Region roi) {
    return Sighting::of(run("frame", {{"roi", roi.numbers()}, {"prototypes", rows.empty() ? Floats(width(), 1) : rows}}, &image));
  }

  Sighting full(const Image& image, Region roi) { return Sighting::of(run("embed", {{"roi", roi.numbers()}}, &image)); }

  Tensors motion(const Image& image, Region roi, const Floats& reference) {
    return run("motion", {{"roi", roi.numbers()}, {"reference", reference}}, &image);
  }

  Sighting scored(Sighting seen) {
    Tensors answer = run("score", {{"embeddings", seen.embedding}, {"prototypes", rows}});
    seen.scores = answer["scores"];
    seen.match = answer["match"][0];
    return seen;
  }

  bool is_person(const Sighting& seen, double leniency = 1) const { return seen.presence >= leniency * search("presence"); }

  void teach(const std::string& name, const Sighting& seen) {
    Floats taught = run("prototype", {{"embeddings", seen.embedding}})["prototypes"];
    rows.insert(rows.end(), taught.begin(), taught.end());
    labels.resize(rows.size() / width(), name);
  }
};

// Finding a person in one picture.

struct Start {
  Region region;
  bool detector;  // without it, the fast network guesses at the person's region
};

struct Proposal {
  Region roi;
  float confidence;
};

// The whole picture at each angle, and windows for someone small. The likeliest first.
std::vector<Start> starts_of(const Model& model, const Image& image) {
  float side = model.search("zoom") * std::min(image.whole().side, 4.f / 3 * std::min(image.width, image.height));
  std::vector<Region> turned, closer;
  for (float degrees : model.about["search"]["degrees"]) turned.push_back(image.whole().turned(degrees));
  for (Floats place : model.about["search"]["windows"])
    closer.push_back({side / 2 + place[0] * (image.width - side), side / 2 + place[1] * (image.height - side), side, 0});
  std::vector<Start> starts{{turned[0], true}, {closer[0], true}};
  for (Region region : turned) starts.push_back({region, false});
  for (size_t i = 1; i < turned.size(); i++) starts.push_back({turned[i], true});
  for (size_t i = 1; i < closer.size(); i++) starts.push_back({closer[i], true});
  return starts;
}

Proposal detect(Model& model, const Image& image, Region window) {
  float half = window.side / 2;
  int left = std::max<int>(window.x - half, 0), right = std::min<int>(std::ceil(window.x + half), image.width);
  int top = std::max<int>(window.y - half, 0), bottom = std::min<int>(std::ceil(window.y + half), image.height);
  Image part{right - left, bottom - top, {}};
  for (int y = top; y < bottom; y++)
    part.rgb.insert(part.rgb.end(), image.rgb.begin() + image.offset(left, y), image.rgb.begin() + image.offset(right, y));
  Tensors found = model.run("detect", {{"angle", {window.angle}}}, &part);
  Region roi = Region::of(found["roi"]);
  return {{roi.x + left, roi.y + top, roi.side, roi.angle}, found["confidence"][0]};
}

// A region for the full network, and the confidence in it.
Proposal propose(Model& model, const Image& image, Start start) {
  Region roi = start.region;
  if (start.detector) {
    Proposal found = detect(model, image, roi);
    if (found.confidence >= model.search("trusted")) return found;
    roi = found.roi;
  }
  Sighting fast = model.fast(image, roi);
  for (int run = 1; run < model.search("refinements") && fast.doubt > model.search("fitted"); run++)
    fast = model.fast(image, fast.next_roi);
  return {fast.next_roi, model.is_person(fast) ? fast.presence : 0};
}

// Whether another try is unlikely to do better. A small person needs less doubt.
bool is_sure(const Model& model, const Image& image, const Sighting& seen, double slack = 0) {
  float size = std::clamp(seen.next_roi.side / image.whole().side, 0.5f, 1.f);
  return seen.doubt <= size * (model.search("doubt") + slack) && seen.presence >= model.search("sure") - slack;
}

// Try one start after another, until a sighting leaves little doubt.
std::optional<Sighting> find(Model& model, const Image& image, std::vector<Start> starts, int studies) {
  Floats degrees = model.about["search"]["degrees"];
  std::vector<Sighting> found;  // the best first
  double slack = 0;
  auto is_done = [&] { return !found.empty() && is_sure(model, image, found[0], slack); };
  auto merit = [&](const Sighting& seen) { return seen.presence - model.search("doubt_weight") * seen.doubt; };

  for (size_t i = 0; i < starts.size() && !is_done(); i++) {
    Proposal next = propose(model, image, starts[i]);
    for (int study = 0; study < studies && !is_done(); study++) {
      double rival = found.empty() ? 0 : model.search("rival") * found[0].presence;
      if (next.confidence < std::max(model.search("confidence"), rival)) break;
      found.push_back(model.full(image, next.roi));
      next = {found.back().next_roi, found.back().presence};
      std::stable_sort(found.begin(), found.end(), [&](auto& a, auto& b) { return merit(a) > merit(b); });
    }
    // The first sighting often has the right place, but the wrong way up.
    for (; !found.empty() && degrees.size() > 1; degrees.pop_back())
      starts.insert(starts.begin() + i + 1, {found[0].next_roi.turned(degrees.back()), false});
    slack += model.search("easing");
  }
  for (const Sighting& seen : found)
    if (model.is_person(seen)) return seen;
  return std::nullopt;
}

// Following them through a video.

// As shares of the region's side.
Floats joint_distances(const Sighting& seen, const Sighting& other) {
  Floats gaps;
  for (int joint : MAIN_JOINTS) {
    const float *a = &seen.landmarks[COLUMNS * joint], *b = &other.landmarks[COLUMNS * joint];
    gaps.push_back(std::hypot(a[0] - b[0], a[1] - b[1]) / seen.next_roi.side);
  }
  return gaps;
}

bool is_at(const Sighting& seen, const Sighting& other) {
  Region a = seen.next_roi, b = other.next_roi;
  return std::hypot(a.x - b.x, a.y - b.y) < SAME_PLACE * a.side;
}

void paint_over(Image& image, const Sighting& seen) {
  int left = image.width, top = image.height, right = 0, bottom = 0;
  for (size_t i = 0; i < seen.landmarks.size(); i += COLUMNS) {
    int x = std::clamp<float>(seen.landmarks[i], 0, image.width), y = std::clamp<float>(seen.landmarks[i + 1], 0, image.height);
    left = std::min(left, x), right = std::max(right, x);
    top = std::min(top, y), bottom = std::max(bottom, y);
  }
  for (int y = top; y < bottom; y++) std::fill_n(image.rgb.begin() + image.offset(left, y), 3 * (right - left), 128);
}

enum class State {
  FAST,  // the networks agree, so the fast one follows
  FULL,  // they disagree, so the full one follows
  LOST,  // nobody is in view
};

class Follower {
 public:
  Follower(Model& model, const Image& first_image) : model(model), roi(first_image.whole()) {
    search(first_image);
    watch(first_image);
  }

  std::optional<Sighting> update(const Image& image, double seconds) {
    now = seconds;
    Tensors motion = model.motion(image, roi, reference);
    if (motion["movement"][0] >= model.tracking("still")) {
      moved_at = now;
      on_movement(image);
      watch(image);
    } else if (checked_at < moved_at && moved_at <= now - model.tracking("stillness")) {
      on_coming_to_rest(image);
      watch(image);
    } else if (state != State::LOST) {
      roi = Region::of(motion["next_roi"]);  // at most the camera has moved, so no network runs
    }
    if (state == State::LOST) return std::nullopt;
    return seen;
  }

 private:
  Model& model;
  State state = State::LOST;
  Sighting seen{};  // the person, with scores; stale while they are LOST
  Region roi;       // the person's, or the whole picture while they are LOST
  Floats reference;
  std::optional<std::pair<Image, Sighting>> earlier;  // the last check's image and person
  double now = 0, moved_at = 0, checked_at = 0, searched_at = 0;
  size_t tries = 0;

  // Later frames are compared with this one.
  void watch(const Image& image) { reference = model.motion(image, roi, Floats(THUMBNAIL * THUMBNAIL))["thumbnail"]; }

  void on_movement(const Image& image) {
    if (state == State::LOST) {  // one start a frame, in turn
      auto starts = starts_of(model, image);
      return look_for_person(image, {starts[tries++ % starts.size()]});
    }
    Sighting fast = model.fast(image, roi);
    Floats gaps = joint_distances(fast, seen);
    bool leapt = *std::max_element(gaps.begin(), gaps.end()) > model.tracking("leap");
    bool failed = leapt || fast.doubt > model.tracking("jump") || !model.is_person(fast);
    bool overdue = now - checked_at >= model.tracking("study_gap");
    if (failed || overdue || state == State::FULL) return check(image, fast);
    seen = fast;
    roi = fast.next_roi;
  }

  void on_coming_to_rest(const Image& image) {
    if (state == State::LOST) search(image);
    else check(image, model.fast(image, roi));
  }

  // The full network has the last word, since the fast one can lock on to furniture.
  void check(const Image& image, const Sighting& fast) {
    Sighting full = model.full(image, roi);
    if (!model.is_person(full, model.tracking("leniency"))) {
      state = State::LOST;
      roi = image.whole();
      tries = 0;
      return search(image);
    }
    Floats gaps = joint_distances(full, fast);
    bool agree = std::accumulate(gaps.begin(), gaps.end(), 0.) / gaps.size() < model.tracking("agreement");
    bool suspect = !agree || full.doubt > model.tracking("jump");
    accept(image, full, suspect ? State::FULL : State::FAST);
    bool may_search = now - searched_at >= model.tracking("search_gap");
    if (suspect && may_search && !is_sure(model, image, full)) search(image);
  }

  void search(const Image& image) {
    searched_at = checked_at = now;
    look_for_person(image, starts_of(model, image));
  }

  // Bystanders are painted over, so that the next figure is the most prominent.
  void look_for_person(const Image& image, const std::vector<Start>& starts) {
    Image painted = image;
    for (int bystanders = 0; bystanders <= MOST_BYSTANDERS; bystanders++) {
      auto found = find(model, painted, starts, model.tracking("studies"));
      if (!found) return;
      if (!was_bystander(*found)) return accept(image, *found, State::FAST);
      paint_over(painted, *found);
    }
  }

  // Whether a figure, such as a poster, was there already beside the person.
  bool was_bystander(const Sighting& found) {
    if (!earlier) return false;
    auto& [image, person] = *earlier;
    Sighting then = model.full(image, found.next_roi);
    return model.is_person(then, model.tracking("leniency")) && is_at(then, found) && !is_at(then, person);
  }

  void accept(const Image& image, const Sighting& full, State next) {
    state = next;
    seen = model.scored(full);
    roi = full.next_roi;
    earlier = {image, full};
    checked_at = now;
  }
};

// Smooths the scores, and lets a new label settle before it shows.
struct LabelSmoother {
  const Model& model;
  std::string label = "no_person";
  Floats scores = Floats(model.labels.size());
  double match = 0, confirmed_at = 0;

  std::string update(const std::optional<Sighting>& seen, double now) {
    if (!seen) return label = "no_person";
    bool is_first = label == "no_person";
    double share = is_first ? 1 : 1 - std::exp(-STEP / model.tracking("smoothing"));
    for (size_t row = 0; row < scores.size(); row++) scores[row] += share * (seen->scores[row] - scores[row]);
    match += share * (seen->match - match);
    std::string best = model.labels[std::max_element(scores.begin(), scores.end()) - scores.begin()];
    double leniency = best == label ? model.tracking("hysteresis") : 1;
    std::string next = match >= leniency * model.about["match_threshold"].get<double>() ? best : "unknown";
    if (is_first || next == label || now - confirmed_at >= model.tracking("settling")) {
      label = next;
      confirmed_at = now;
    }
    return label;
  }
};

int main(int count, char** arguments) try {
  if (count < 5) throw std::runtime_error("usage: track BUNDLE NAME PHOTO.ppm FRAME.ppm...");
  Model model(arguments[1]);
  Image photo = read_ppm(arguments[3]);
  auto seen = find(model, photo, starts_of(model, photo), model.search("studies"));
  if (!seen) throw std::runtime_error(std::string("nobody is in ") + arguments[3]);
  model.teach(arguments[2], *seen);

  Follower follower(model, read_ppm(arguments[4]));
  LabelSmoother labels{model};
  for (int i = 4; i < count; i++) {
    double now = (i - 4) * STEP;
    std::cout << labels.update(follower.update(read_ppm(arguments[i]), now), now) << "\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
