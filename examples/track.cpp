// Teach a pose and track a clip with onnxruntime and nlohmann/json. It mirrors track.py.
//
//   c++ -std=c++17 -O2 track.cpp -o track -I$ORT/include/onnxruntime/core/session -I$ORT/include
//       -L$ORT/lib -lonnxruntime -Wl,-rpath,$ORT/lib
//   ./track BUNDLE NAME PHOTO.ppm FRAME.ppm...
//
// It prints each frame's label. BUNDLE is a pose model's export; frames are 1/30 s apart.

#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

using Floats = std::vector<float>;
using Outputs = std::map<std::string, Floats>;  // empty where nobody was found
using nlohmann::json;

struct Image {
  int64_t width = 0, height = 0;
  std::vector<uint8_t> rgb;  // row after row, without padding

  explicit Image(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string kind, depth;
    (file >> kind >> width >> height >> depth).get();
    if (kind != "P6" || depth != "255") throw std::runtime_error(path + " is not an 8-bit binary PPM file");
    rgb.resize(3 * width * height);
    if (!file.read(reinterpret_cast<char*>(rgb.data()), rgb.size())) throw std::runtime_error(path + " is cut off");
  }

  Image(const Image& whole, int64_t left, int64_t top, int64_t right, int64_t bottom) : width(right - left), height(bottom - top) {
    for (int64_t y = top; y < bottom; y++) {
      auto row = whole.rgb.begin() + 3 * (y * whole.width + left);
      rgb.insert(rgb.end(), row, row + 3 * width);
    }
  }
};

struct Model {
  Ort::Env env;
  json about, search;
  std::map<std::string, Ort::Session> graphs;
  std::vector<std::string> labels;
  Floats rows;

  explicit Model(const std::filesystem::path& bundle) {
    env.DisableTelemetryEvents();
    about = json::parse(std::ifstream(bundle / "bundle.json"));
    search = about["search"];
    for (auto& [name, file] : about["graphs"].items())
      graphs.try_emplace(name, env, (bundle / file.get<std::string>()).c_str(), Ort::SessionOptions());
    if (std::ifstream file{bundle / "poses.json"}) {
      json poses = json::parse(file);
      if (poses["fingerprint"] != about["fingerprint"]) throw std::runtime_error("poses.json belongs to another bundle");
      labels = poses["labels"];
      for (auto& row : poses["prototypes"]) rows.insert(rows.end(), row.begin(), row.end());
    }
  }

  Outputs run(const std::string& graph, Image& image, Outputs inputs) {
    auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
    Ort::Session& session = graphs.at(graph);
    Ort::IoBinding binding(session);
    int64_t width = about["width"], pixels[] = {image.height, image.width, 3};
    if (graph != "prototype")
      binding.BindInput("image", Ort::Value::CreateTensor(memory, image.rgb.data(), image.rgb.size(), pixels, 3));
    for (auto& [name, data] : inputs) {
      std::vector<int64_t> shape{int64_t(data.size()) / width, width};
      if (name == "roi") shape = {4};
      if (name == "angle") shape = {};
      binding.BindInput(name.c_str(), Ort::Value::CreateTensor(memory, data.data(), data.size(), shape.data(), shape.size()));
    }
    auto names = session.GetOutputNames();
    for (auto& name : names) binding.BindOutput(name.c_str(), memory);
    session.Run(Ort::RunOptions(), binding);
    Outputs outputs;
    for (auto& value : binding.GetOutputValues()) {
      const float* data = value.GetTensorData<float>();
      const std::string& name = names[outputs.size()];
      outputs[name].assign(data, data + value.GetTensorTypeAndShapeInfo().GetElementCount());
    }
    return outputs;
  }

  Outputs glance(Image& image, const Floats& roi) {
    return run("frame", image, {{"roi", roi}, {"prototypes", rows.empty() ? Floats(about["width"].get<size_t>(), 1) : rows}});
  }

  // The detector on a square of the picture, which may reach past it.
  Outputs detect(Image& image, float x, float y, float side, float angle) {
    int64_t left = x, top = y;
    Image part(image, left, top, std::min<int64_t>(std::ceil(x + side), image.width), std::min<int64_t>(std::ceil(y + side), image.height));
    Outputs found = run("detect", part, {{"angle", {angle}}});
    found["roi"][0] += left, found["roi"][1] += top;
    return {{"next_roi", found["roi"]}, {"presence", found["confidence"]}};
  }

  // Start from the detector, at each angle and in each window, and from the fast network.
  Outputs find(Image& image, int studies, int only = -1) {
    struct Start { bool detector; Floats at; };
    float w = image.width, h = image.height, whole = std::max(w, h), slack = 0;
    auto setting = [&](const char* key) -> float { return search[key]; };
    float side = setting("zoom") * std::min(whole, 4 * std::min(w, h) / 3);
    Floats angles = search["degrees"];
    for (float& angle : angles) angle *= M_PI / 180;
    std::vector<Start> starts;
    for (float angle : angles) starts.push_back({true, {0, 0, whole, angle}});
    for (Floats place : search["windows"]) starts.push_back({true, {place[0] * (w - side), place[1] * (h - side), side, 0}});
    std::rotate(starts.begin() + 1, starts.begin() + angles.size(), starts.begin() + angles.size() + 1);
    for (size_t i = 0; i < angles.size(); i++) starts.insert(starts.begin() + 2 + i, {false, {w / 2, h / 2, whole, angles[i]}});
    if (only >= 0) starts = {starts[only % starts.size()]}, angles.clear();

    Outputs best, person;
    auto merit = [&](Outputs& seen) { return seen.empty() ? -INFINITY : seen["presence"][0] - setting("doubt_weight") * seen["doubt"][0]; };
    auto enough = [&] {
      return !best.empty() && best["presence"][0] >= setting("sure") - slack &&
             best["doubt"][0] <= (setting("doubt") + slack) * std::clamp(best["next_roi"][2] / whole, 0.5f, 1.f);
    };
    for (size_t i = 0; i < starts.size() && !enough(); i++, slack += setting("easing")) {
      Floats at = starts[i].at;
      Outputs seen = starts[i].detector ? detect(image, at[0], at[1], at[2], at[3]) : glance(image, at);
      for (int study = 0; study < studies && !enough(); study++) {
        if (seen["presence"][0] < std::max(setting("confidence"), best.empty() ? 0 : setting("rival") * best["presence"][0])) break;
        seen = run("embed", image, {{"roi", seen["next_roi"]}});
        if (merit(seen) > merit(best)) best = seen;
        if (seen["presence"][0] >= setting("presence") && merit(seen) > merit(person)) person = seen;
      }
      for (; !best.empty() && angles.size() > 1; angles.pop_back()) {  // next, the best region at the other angles
        (at = best["next_roi"])[3] += angles.back();
        starts.insert(starts.begin() + i + 1, {false, at});
      }
    }
    return person;
  }

  void teach(const std::string& name, Image photo) {
    Outputs shot = find(photo, search["studies"]);
    if (shot.empty()) throw std::runtime_error("nobody is in the photo");
    Floats taught = run("prototype", photo, {{"embeddings", shot["embedding"]}})["prototypes"];
    rows.insert(rows.end(), taught.begin(), taught.end());
    labels.resize(rows.size() / about["width"].get<size_t>(), name);
  }
};

int main(int count, char** arguments) try {
  if (count < 5) throw std::runtime_error("usage: track BUNDLE NAME PHOTO.ppm FRAME.ppm...");
  Model model(arguments[1]);
  model.teach(arguments[2], Image(arguments[3]));

  auto tracking = model.about["tracking"].get<std::map<std::string, double>>();
  const double step = 1.0 / 30, person = model.search["presence"], threshold = model.about["match_threshold"];
  double searched = INFINITY, started = INFINITY, studied = INFINITY, unsettled = INFINITY, match = 0;  // seconds since each
  Floats roi, scores(model.labels.size());
  std::string label = "no_person";
  for (int i = 4, tries = 0; i < count; i++) {
    Image image(arguments[i]);
    bool thorough = i == 4;
    for (double* since : {&searched, &started, &studied, &unsettled}) *since += step;
    Outputs seen = roi.empty() ? Outputs() : model.glance(image, roi);
    bool jumped = !seen.empty() && (seen["doubt"][0] > tracking["jump"] || seen["presence"][0] < person);
    if (jumped && started >= tracking["unsure_gap"]) {  // The detector looks again.
      Outputs start = model.detect(image, 0, 0, std::max(image.width, image.height), 0);
      Floats& found = start["next_roi"];
      bool close = std::hypot(found[0] - roi[0], found[1] - roi[1]) <= tracking["reach"] * roi[2];
      Outputs again = close && start["presence"][0] >= model.search["confidence"] ? model.glance(image, found) : Outputs();
      if (!again.empty() && again["presence"][0] >= person) seen = again;
      else studied = INFINITY;
      started = 0;
    }
    if (!seen.empty()) {  // The fast network may cling to furniture, so the better one has the last word.
      roi = seen["next_roi"];
      float presence = seen["presence"][0];
      if (presence < person || studied >= tracking[presence > tracking["sure"] ? "study_gap" : "unsure_gap"]) {
        studied = 0;
        if (model.run("embed", image, {{"roi", roi}})["presence"][0] < tracking["leniency"] * person)
          seen = {}, roi = {}, thorough = searched >= tracking["search_gap"];
      }
    }
    if (seen.empty() && (thorough || started >= tracking["idle_gap"])) {
      // While nobody is in view, try one start at a time, mostly the first two.
      Outputs found = model.find(image, tracking["studies"], thorough ? -1 : tries % 3 < 2 ? tries % 3 : 2 + tries / 3);
      started = 0;
      if (thorough) searched = 0; else tries++;
      if (!found.empty()) roi = found["next_roi"], studied = tracking["unsure_gap"], seen = model.glance(image, roi);
    }
    if (seen.empty()) {
      label = "no_person";
    } else {  // Smooth the scores, and let a new label settle before it shows.
      double share = label == "no_person" ? 1 : 1 - std::exp(-step / tracking["smoothing"]);
      for (size_t row = 0; row < scores.size(); row++) scores[row] += share * (seen["scores"][row] - scores[row]);
      match += share * (seen["match"][0] - match);
      std::string verdict = model.labels[std::max_element(scores.begin(), scores.end()) - scores.begin()];
      if (match < threshold * (verdict == label ? tracking["hysteresis"] : 1)) verdict = "unknown";
      if (label == verdict || label == "no_person" || unsettled >= tracking["settling"]) label = verdict, unsettled = 0;
    }
    std::cout << label << "\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
