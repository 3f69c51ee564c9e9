// The exports of src/lib.rs, as a class. It works in browsers and in Node.

export class Classifier {
  #exports;

  static async load(wasm, model) {
    const { instance } = await WebAssembly.instantiate(wasm);
    return new Classifier(instance.exports, new Uint8Array(model));
  }

  constructor(exports, model) {
    this.#exports = exports;
    [this.instructionSet, this.certificate, ...this.labels] = this.#call("load", model);
  }

  // The certificate is about fresh weights for every prediction, so each gets a new seed.
  predict(pixels, seed = crypto.getRandomValues(new Uint8Array(32))) {
    const reply = this.#call("predict", Uint8Array.from([...seed, ...pixels]));
    const [index, entropy, ...probabilities] = reply.map(Number);
    return { label: this.labels[index], entropy, probabilities };
  }

  #call(name, request) {
    const { mailbox, mailbox_len, memory } = this.#exports;
    // Growing the memory replaces its buffer, so the address is asked for first.
    const view = (length, address = mailbox(length)) => new Uint8Array(memory.buffer, address, length);
    view(request.length).set(request);
    const succeeded = this.#exports[name]();
    const reply = new TextDecoder().decode(view(mailbox_len()));
    if (!succeeded) throw new Error(reply);
    return reply.split("\n");
  }
}
