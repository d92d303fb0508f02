// Speech and chimes, made on this device.

const CHIMES = { note: [330], start: [660], end: [660, 440], done: [523, 659, 784] };

export class Voice {
  #audio;

  /** Browsers allow sound only once the user has pressed something. */
  wake() {
    if (this.#audio) return;
    this.#audio = new AudioContext();
    const voice = this.speaker; // iOS stays silent until it has spoken during a press
    if (voice) speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(""), { voice }));
  }

  /** A remote voice would send the words to a server, so there may be none to use. */
  get speaker() {
    const local = window.speechSynthesis?.getVoices().filter((voice) => voice.localService) ?? [];
    const english = local.filter((voice) => voice.lang.startsWith("en"));
    return english.find((voice) => voice.default) ?? english[0] ?? local[0];
  }

  say(text) {
    const voice = this.speaker;
    if (!voice) return this.chime("note"); // it tells the user to look at the screen
    if (speechSynthesis.pending) speechSynthesis.cancel(); // late words are worse than none
    speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang }));
  }

  chime(name) {
    const audio = this.#audio;
    audio.resume();
    CHIMES[name].forEach((frequency, i) => {
      const start = audio.currentTime + 0.18 * i;
      const tone = new OscillatorNode(audio, { frequency });
      const volume = new GainNode(audio);
      volume.gain.setValueAtTime(0.3, start).exponentialRampToValueAtTime(0.001, start + 0.6);
      tone.connect(volume).connect(audio.destination);
      tone.start(start);
      tone.stop(start + 0.6);
    });
  }
}

window.speechSynthesis?.getVoices(); // they load in the background
