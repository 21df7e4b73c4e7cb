exports.calculateSignature = undefined;
exports.verifySignature = undefined;
exports.generateKeyPair = undefined;
