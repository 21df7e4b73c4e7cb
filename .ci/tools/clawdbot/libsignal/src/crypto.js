exports.calculateMAC = undefined;
exports.decrypt = undefined;
exports.encrypt = undefined;
exports.deriveSecrets = undefined;
